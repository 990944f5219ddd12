package dev.klamm.log;

import dev.klamm.log.files.ResumePoint;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.segment.AbortedTransaction;
import java.util.List;

/**
 * The part of a closed segment that is to be uploaded. The receiver must release its batches.
 *
 * @param newestMs the time of its newest record, from which retention measures its age
 * @param aborted every aborted transaction with records in it, wherever the marker lies
 */
public record ClosedSegment(
        long baseOffset, ResumePoint end, long newestMs, LogSlice batches, List<AbortedTransaction> aborted) {}

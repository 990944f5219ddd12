package dev.klamm.log;

import dev.klamm.log.io.LogSlice;
import dev.klamm.log.segment.AbortedTransaction;
import java.util.List;

/**
 * The result of a read_committed read.
 *
 * @param aborted every aborted transaction that overlaps the slice and perhaps some later ones, by first offset
 */
public record CommittedSlice(LogSlice slice, List<AbortedTransaction> aborted) {}

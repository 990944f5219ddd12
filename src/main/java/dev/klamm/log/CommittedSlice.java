package dev.klamm.log;

import dev.klamm.log.io.LogSlice;
import dev.klamm.log.segment.AbortedTransaction;
import java.util.List;

/**
 * What a reader of committed records gets.
 *
 * @param aborted every aborted transaction that overlaps the slice and perhaps some later ones, by first offset
 */
public record CommittedSlice(LogSlice slice, List<AbortedTransaction> aborted) {}

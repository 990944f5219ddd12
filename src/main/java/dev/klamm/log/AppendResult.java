package dev.klamm.log;

/**
 * Where a leader put a batch. For a producer's retry, that is where it put the original.
 *
 * @param logAppendTimeMs -1 unless the topic stamps records itself
 */
public record AppendResult(long baseOffset, long lastOffset, long logAppendTimeMs) {}

package dev.klamm.log;

/**
 * The offsets that a leader gave a batch. For a duplicate, they are those of the original.
 *
 * @param logAppendTimeMs -1 unless the topic uses LogAppendTime
 */
public record AppendResult(long baseOffset, long lastOffset, long logAppendTimeMs) {}

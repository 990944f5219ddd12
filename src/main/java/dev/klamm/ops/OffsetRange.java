package dev.klamm.ops;

/** What consumers can read of a partition: from the log start offset up to the high watermark. */
public record OffsetRange(long start, long end) {
    public long clamp(long offset) {
        return Math.max(start, Math.min(end, offset));
    }

    /** How many records a consumer at the offset has yet to read. Those before the start do not count. */
    public long lagOf(long offset) {
        return end - clamp(offset);
    }
}

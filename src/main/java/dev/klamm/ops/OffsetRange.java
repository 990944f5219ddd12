package dev.klamm.ops;

/** What consumers can read of a partition: from the log start offset up to the high watermark. */
public record OffsetRange(long start, long end) {
    public long clamp(long offset) {
        return Math.max(start, Math.min(end, offset));
    }

    public boolean isEmpty() {
        return start >= end;
    }

    /** Kafka's lag, in which deleted records count too. It is 0 beyond the end, so that it hides no other lag in a sum. */
    public long lagOf(long offset) {
        return Math.max(0, end - offset);
    }

    /** How many records from this offset on are deleted. */
    public long deletedFrom(long offset) {
        return Math.max(0, start - offset);
    }
}

package dev.klamm.ops;

/** A place in each partition of a topic, to which a group is reset or from which records are read or deleted. */
public record OffsetPosition(Anchor anchor, long value) {
    public static final OffsetPosition START = new OffsetPosition(Anchor.OFFSET, 0);
    public static final OffsetPosition END = new OffsetPosition(Anchor.BEFORE_END, 0);

    /** What the value means. */
    public enum Anchor {
        OFFSET,
        /** A number of records before the high watermark. */
        BEFORE_END,
        /** The first record at or after this timestamp, or the end if there is none. */
        TIME,
        /** A number of records after a group's committed offset, or if negative, before it. */
        SHIFT
    }

    /**
     * The offset in one partition, clamped to the partition's range.
     *
     * @param base for {@code TIME} the offset from ListOffsets, which is negative if no record is that new; for {@code
     *     SHIFT} the committed offset; otherwise it is ignored
     */
    public long resolve(OffsetRange range, long base) {
        return range.clamp(
                switch (anchor) {
                    case OFFSET -> value;
                    case BEFORE_END -> range.end() - value;
                    case TIME -> base < 0 ? range.end() : base;
                    case SHIFT -> base + Math.min(value, Long.MAX_VALUE - base);
                });
    }
}

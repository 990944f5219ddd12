package dev.klamm.ops;

import org.jspecify.annotations.Nullable;

/**
 * What a group's lag does not show, for one partition or summed over several.
 *
 * @param deletedUnread records between the committed offset and the log start offset, which count as lag
 * @param uncommitted partitions that have records and no committed offset, and so no lag
 * @param beyondEnd partitions whose committed offset is above the high watermark
 */
public record OffsetProblems(long deletedUnread, int uncommitted, int beyondEnd) {
    public static final OffsetProblems NONE = new OffsetProblems(0, 0, 0);

    /** The range must have been read after the offset, or a busy group would seem to be beyond the end. */
    public static OffsetProblems of(@Nullable Long committed, OffsetRange range) {
        if (committed == null) {
            return range.isEmpty() ? NONE : new OffsetProblems(0, 1, 0);
        }
        return new OffsetProblems(range.deletedFrom(committed), 0, committed > range.end() ? 1 : 0);
    }

    public OffsetProblems plus(OffsetProblems other) {
        return new OffsetProblems(
                deletedUnread + other.deletedUnread, uncommitted + other.uncommitted, beyondEnd + other.beyondEnd);
    }
}

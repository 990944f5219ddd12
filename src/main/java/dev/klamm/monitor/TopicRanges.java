package dev.klamm.monitor;

import dev.klamm.ops.OffsetRange;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The offset ranges of all partitions of one topic, which the groups that read it share.
 *
 * @param withRecords how many of the known partitions are not empty
 */
record TopicRanges(Set<Integer> partitions, Map<Integer, KnownRange> known, int withRecords) {
    static final TopicRanges NONE = new TopicRanges(Set.of(), Map.of());

    /**
     * {@code fresh} is false if the leader did not respond, and the range is the last known.
     *
     * @param stableSinceMs since when the last stable offset has been where it is, and below the end
     */
    record KnownRange(OffsetRange range, long stableOffset, long stableSinceMs, boolean fresh) {
        static KnownRange of(OffsetRange range, long stableOffset, @Nullable KnownRange last, long nowMs) {
            boolean unmoved = last != null && last.stableOffset == stableOffset && stableOffset < last.range.end();
            return new KnownRange(range, stableOffset, last != null && unmoved ? last.stableSinceMs : nowMs, true);
        }

        KnownRange stale() {
            return new KnownRange(range, stableOffset, stableSinceMs, false);
        }
    }

    TopicRanges(Set<Integer> partitions, Map<Integer, KnownRange> known) {
        this(partitions, known, (int)
                known.values().stream().filter(each -> !each.range().isEmpty()).count());
    }
}

package dev.klamm.group;

import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.rebalance.RepeatedRebalances;
import dev.klamm.share.state.ShareKey;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * An immutable snapshot of a group with all of its committed offsets.
 *
 * @param shared null unless it is a share group
 * @param obstacle why a Streams group is not ready, or null
 */
public record GroupSnapshot(
        GroupDescription description,
        Map<TopicPartition, CommittedOffset> offsets,
        @Nullable RepeatedRebalances rebalances,
        @Nullable Shared shared,
        @Nullable String obstacle) {
    /** The partitions in which a share group has state, by topic. {@code lastStateEpoch} rises with every reset. */
    public record Shared(Map<String, List<ShareKey>> partitions, int lastStateEpoch) {}

    public GroupSnapshot(
            GroupDescription description,
            Map<TopicPartition, CommittedOffset> offsets,
            @Nullable RepeatedRebalances rebalances) {
        this(description, offsets, rebalances, null, null);
    }
}

package dev.klamm.group;

import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.rebalance.RepeatedRebalances;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** An immutable snapshot of a group with all of its committed offsets. */
public record GroupSnapshot(
        GroupDescription description,
        Map<TopicPartition, CommittedOffset> offsets,
        @Nullable RepeatedRebalances rebalances) {}

package dev.klamm.group;

import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupDescription;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** An immutable snapshot of a group with all of its committed offsets. */
public record GroupSnapshot(GroupDescription description, Map<TopicPartition, CommittedOffset> offsets) {}

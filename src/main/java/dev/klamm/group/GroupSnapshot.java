package dev.klamm.group;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** An immutable picture of a group with all of its committed offsets. */
public record GroupSnapshot(GroupDescription description, Map<TopicPartition, CommittedOffset> offsets) {}

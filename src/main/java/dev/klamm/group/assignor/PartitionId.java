package dev.klamm.group.assignor;

import org.apache.kafka.common.Uuid;

/** A partition by topic id, so that a topic recreated under the same name has different partitions. */
public record PartitionId(Uuid topicId, int index) {}

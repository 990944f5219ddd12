package dev.klamm.group.assignor;

import org.apache.kafka.common.Uuid;

/** A partition, by its topic's id: a topic that is made again under its old name has other partitions. */
public record PartitionId(Uuid topicId, int index) {}

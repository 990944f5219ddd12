package dev.klamm.ops;

import org.apache.kafka.common.TopicPartition;

/** A partition as the API writes it. */
public record PartitionName(String topic, int partition) {
    public static PartitionName of(TopicPartition id) {
        return new PartitionName(id.topic(), id.partition());
    }

    public TopicPartition id() {
        return new TopicPartition(topic, partition);
    }
}

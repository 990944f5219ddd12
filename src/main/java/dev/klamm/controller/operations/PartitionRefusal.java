package dev.klamm.controller.operations;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** Why an operator's request is rejected for one partition. */
record PartitionRefusal(Errors error, String message) {
    static PartitionRefusal unknown(TopicPartition name) {
        return new PartitionRefusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "There is no partition " + name + ".");
    }
}

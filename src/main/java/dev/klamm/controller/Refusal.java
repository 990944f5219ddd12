package dev.klamm.controller;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** Why an operator's wish for one partition is not granted. */
record Refusal(Errors error, String message) {
    static Refusal unknown(TopicPartition name) {
        return new Refusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "There is no partition " + name + ".");
    }
}

package dev.klamm.share.deadletter;

import org.apache.kafka.common.TopicIdPartition;

/**
 * Consecutive offsets, both ends included, that a share group has given up. This broker leads their partition.
 *
 * @param rejected whether a member rejected them; otherwise they reached the delivery count limit
 */
public record DeadLetters(
        String groupId,
        TopicIdPartition source,
        long firstOffset,
        long lastOffset,
        short deliveryCount,
        boolean rejected) {}

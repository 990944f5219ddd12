package dev.klamm.share.state;

import org.apache.kafka.common.Uuid;

/** Names a share partition: one group's view of one partition. A recreated topic has another id, and so other state. */
public record ShareKey(String groupId, Uuid topicId, int partition) {}

package dev.klamm.config;

import static dev.klamm.config.ValueType.intFrom;
import static dev.klamm.config.ValueType.shortFrom;

/** Where share groups keep their progress, and their dead-letter topics. A part of {@link Settings}. */
interface ShareStateSettings {
    Setting<Integer> SHARE_COORDINATOR_STATE_TOPIC_NUM_PARTITIONS = Setting.of(
            "share.coordinator.state.topic.num.partitions",
            intFrom(1),
            50,
            "The partitions of __share_group_state. It cannot change once the topic exists.");
    Setting<Integer> SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR = Setting.of(
            "share.coordinator.state.topic.replication.factor",
            shortFrom(1),
            3,
            "The replicas of __share_group_state. It starts with one on each broker and grows to this as brokers join.");
    Setting<Integer> SHARE_COORDINATOR_STATE_TOPIC_SEGMENT_BYTES = Setting.of(
            "share.coordinator.state.topic.segment.bytes",
            intFrom(14),
            104_857_600,
            "The segment size of __share_group_state.");
}

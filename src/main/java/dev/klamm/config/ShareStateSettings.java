package dev.klamm.config;

import static dev.klamm.config.ValueType.BOOLEAN;
import static dev.klamm.config.ValueType.STRING;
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
    Setting<Integer> SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR = Setting.of(
            "share.coordinator.state.topic.min.isr",
            shortFrom(1),
            2,
            "The min.insync.replicas that __share_group_state is created with.");
    Setting<Integer> SHARE_COORDINATOR_STATE_TOPIC_PRUNE_INTERVAL_MS = Setting.of(
            "share.coordinator.state.topic.prune.interval.ms",
            intFrom(1),
            300_000,
            "How often the share groups' state of deleted topics is removed.");
    Setting<Integer> SHARE_COORDINATOR_LOAD_BUFFER_SIZE = Setting.of(
            "share.coordinator.load.buffer.size",
            intFrom(1),
            5_242_880,
            "The bytes of __share_group_state that a new coordinator reads at a time.");
    Setting<Integer> SHARE_COORDINATOR_WRITE_TIMEOUT_MS = Setting.of(
            "share.coordinator.write.timeout.ms",
            intFrom(1),
            5000,
            "How long a write to __share_group_state waits for its replicas.");
    Setting<Boolean> ERRORS_DEADLETTERQUEUE_AUTO_CREATE_TOPICS_ENABLE = Setting.dynamic(
            "errors.deadletterqueue.auto.create.topics.enable",
            BOOLEAN,
            false,
            "Whether a share group's dead-letter topic is created when its first record is due.");
    Setting<String> ERRORS_DEADLETTERQUEUE_TOPIC_NAME_PREFIX = Setting.dynamic(
            "errors.deadletterqueue.topic.name.prefix",
            STRING,
            "dlq.",
            "How the name of a share group's dead-letter topic must begin. If it is empty, any name will do.");
}

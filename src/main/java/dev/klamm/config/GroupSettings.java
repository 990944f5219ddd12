package dev.klamm.config;

import static dev.klamm.config.ValueType.intFrom;
import static dev.klamm.config.ValueType.listOf;
import static dev.klamm.config.ValueType.longFrom;
import static dev.klamm.config.ValueType.oneOf;
import static dev.klamm.config.ValueType.shortFrom;

import java.util.List;

/** Consumer groups and their committed offsets. A part of {@link Settings}. */
interface GroupSettings {
    Setting<Integer> GROUP_INITIAL_REBALANCE_DELAY_MS = Setting.of(
            "group.initial.rebalance.delay.ms",
            intFrom(0),
            3000,
            "How long a new group waits for more members. On a lone broker with embedded ZooKeeper the default is 0.");
    Setting<Integer> GROUP_MIN_SESSION_TIMEOUT_MS = Setting.of(
            "group.min.session.timeout.ms",
            intFrom(0),
            6000,
            "The shortest session timeout that a member may ask for.");
    Setting<Integer> GROUP_MAX_SESSION_TIMEOUT_MS = Setting.of(
            "group.max.session.timeout.ms",
            intFrom(1),
            1_800_000,
            "The longest session timeout that a member may ask for.");
    Setting<Integer> GROUP_MAX_SIZE =
            Setting.of("group.max.size", intFrom(1), Integer.MAX_VALUE, "The most members in a classic group.");
    Setting<Integer> GROUP_CONSUMER_SESSION_TIMEOUT_MS = Setting.of(
            "group.consumer.session.timeout.ms",
            intFrom(1),
            45_000,
            "How long a member with group.protocol=consumer may stay silent.");
    Setting<Integer> GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS = Setting.of(
            "group.consumer.heartbeat.interval.ms",
            intFrom(1),
            5000,
            "How often a member with group.protocol=consumer calls, and so how soon it hears of a change.");
    Setting<Integer> GROUP_CONSUMER_MIN_SESSION_TIMEOUT_MS = Setting.of(
            "group.consumer.min.session.timeout.ms",
            intFrom(1),
            45_000,
            "The least that a group's consumer.session.timeout.ms may be.");
    Setting<Integer> GROUP_CONSUMER_MAX_SESSION_TIMEOUT_MS = Setting.of(
            "group.consumer.max.session.timeout.ms",
            intFrom(1),
            60_000,
            "The most that a group's consumer.session.timeout.ms may be.");
    Setting<Integer> GROUP_CONSUMER_MIN_HEARTBEAT_INTERVAL_MS = Setting.of(
            "group.consumer.min.heartbeat.interval.ms",
            intFrom(1),
            5000,
            "The least that a group's consumer.heartbeat.interval.ms may be.");
    Setting<Integer> GROUP_CONSUMER_MAX_HEARTBEAT_INTERVAL_MS = Setting.of(
            "group.consumer.max.heartbeat.interval.ms",
            intFrom(1),
            15_000,
            "The most that a group's consumer.heartbeat.interval.ms may be.");
    Setting<Integer> GROUP_CONSUMER_ASSIGNMENT_INTERVAL_MS = Setting.of(
            "group.consumer.assignment.interval.ms",
            intFrom(0),
            1000,
            "The least time between two assignments of a group with group.protocol=consumer.");
    Setting<Integer> GROUP_CONSUMER_MIN_ASSIGNMENT_INTERVAL_MS = Setting.of(
            "group.consumer.min.assignment.interval.ms",
            intFrom(0),
            0,
            "The least that a group's consumer.assignment.interval.ms may be.");
    Setting<Integer> GROUP_CONSUMER_MAX_ASSIGNMENT_INTERVAL_MS = Setting.of(
            "group.consumer.max.assignment.interval.ms",
            intFrom(0),
            15_000,
            "The most that a group's consumer.assignment.interval.ms may be.");
    Setting<Integer> GROUP_CONSUMER_MAX_SIZE = Setting.of(
            "group.consumer.max.size",
            intFrom(1),
            Integer.MAX_VALUE,
            "The most members in a group whose partitions the broker assigns.");
    Setting<List<String>> GROUP_CONSUMER_ASSIGNORS = Setting.of(
            "group.consumer.assignors",
            listOf(
                    "uniform",
                    "range",
                    "org.apache.kafka.coordinator.group.assignor.UniformAssignor",
                    "org.apache.kafka.coordinator.group.assignor.RangeAssignor"),
            List.of("uniform", "range"),
            "The assignors that members may name in group.remote.assignor. The first is the default.");
    Setting<String> GROUP_CONSUMER_MIGRATION_POLICY = Setting.of(
            "group.consumer.migration.policy",
            oneOf("bidirectional", "upgrade", "downgrade", "disabled"),
            "bidirectional",
            "Whether a group with members may leave the classic protocol (upgrade) and return to it (downgrade).");
    Setting<Integer> OFFSET_METADATA_MAX_BYTES =
            Setting.of("offset.metadata.max.bytes", intFrom(0), 4096, "The longest metadata of a committed offset.");
    Setting<Integer> OFFSETS_COMMIT_TIMEOUT_MS =
            Setting.of("offsets.commit.timeout.ms", intFrom(1), 5000, "How long a commit waits for its replicas.");
    Setting<Integer> OFFSETS_LOAD_BUFFER_SIZE = Setting.of(
            "offsets.load.buffer.size",
            intFrom(1),
            5_242_880,
            "The bytes read at a time when a coordinator loads its groups.");
    Setting<Integer> OFFSETS_RETENTION_MINUTES = Setting.of(
            "offsets.retention.minutes", intFrom(1), 10_080, "How long the offsets of an empty group are kept.");
    Setting<Long> OFFSETS_RETENTION_CHECK_INTERVAL_MS = Setting.of(
            "offsets.retention.check.interval.ms", longFrom(1), 600_000L, "How often expired offsets are looked for.");
    Setting<Integer> OFFSETS_TOPIC_NUM_PARTITIONS = Setting.of(
            "offsets.topic.num.partitions",
            intFrom(1),
            50,
            "The partitions of __consumer_offsets. It cannot change once the topic exists.");
    Setting<Integer> OFFSETS_TOPIC_REPLICATION_FACTOR = Setting.of(
            "offsets.topic.replication.factor",
            shortFrom(1),
            3,
            "The replicas of __consumer_offsets. It starts with one on each broker and grows to this as brokers join.");
    Setting<Integer> OFFSETS_TOPIC_SEGMENT_BYTES = Setting.of(
            "offsets.topic.segment.bytes", intFrom(14), 104_857_600, "The segment size of __consumer_offsets.");
}

package dev.klamm.config;

import static dev.klamm.config.ValueType.BOOLEAN;
import static dev.klamm.config.ValueType.intFrom;
import static dev.klamm.config.ValueType.oneOf;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.internals.Topic;

/** The table of settings that a group may override. Read them from {@link GroupOverrides}. */
public final class PerGroupSettings {
    public static final PerGroupSetting<Integer> CONSUMER_SESSION_TIMEOUT_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_CONSUMER_SESSION_TIMEOUT_MS, intFrom(1))
            .between(Settings.GROUP_CONSUMER_MIN_SESSION_TIMEOUT_MS, Settings.GROUP_CONSUMER_MAX_SESSION_TIMEOUT_MS);
    public static final PerGroupSetting<Integer> CONSUMER_HEARTBEAT_INTERVAL_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS, intFrom(1))
            .between(
                    Settings.GROUP_CONSUMER_MIN_HEARTBEAT_INTERVAL_MS,
                    Settings.GROUP_CONSUMER_MAX_HEARTBEAT_INTERVAL_MS);
    public static final PerGroupSetting<Integer> CONSUMER_ASSIGNMENT_INTERVAL_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_CONSUMER_ASSIGNMENT_INTERVAL_MS, intFrom(0))
            .between(
                    Settings.GROUP_CONSUMER_MIN_ASSIGNMENT_INTERVAL_MS,
                    Settings.GROUP_CONSUMER_MAX_ASSIGNMENT_INTERVAL_MS);

    public static final PerGroupSetting<Integer> SHARE_SESSION_TIMEOUT_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_SHARE_SESSION_TIMEOUT_MS, intFrom(1))
            .between(Settings.GROUP_SHARE_MIN_SESSION_TIMEOUT_MS, Settings.GROUP_SHARE_MAX_SESSION_TIMEOUT_MS);
    public static final PerGroupSetting<Integer> SHARE_HEARTBEAT_INTERVAL_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_SHARE_HEARTBEAT_INTERVAL_MS, intFrom(1))
            .between(Settings.GROUP_SHARE_MIN_HEARTBEAT_INTERVAL_MS, Settings.GROUP_SHARE_MAX_HEARTBEAT_INTERVAL_MS);
    public static final PerGroupSetting<Integer> SHARE_ASSIGNMENT_INTERVAL_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_SHARE_ASSIGNMENT_INTERVAL_MS, intFrom(0))
            .between(Settings.GROUP_SHARE_MIN_ASSIGNMENT_INTERVAL_MS, Settings.GROUP_SHARE_MAX_ASSIGNMENT_INTERVAL_MS);
    public static final PerGroupSetting<Integer> SHARE_RECORD_LOCK_DURATION_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_SHARE_RECORD_LOCK_DURATION_MS, intFrom(1000))
            .between(
                    Settings.GROUP_SHARE_MIN_RECORD_LOCK_DURATION_MS, Settings.GROUP_SHARE_MAX_RECORD_LOCK_DURATION_MS);
    public static final PerGroupSetting<Integer> SHARE_DELIVERY_COUNT_LIMIT = PerGroupSetting.inheriting(
                    Settings.GROUP_SHARE_DELIVERY_COUNT_LIMIT, intFrom(2))
            .between(Settings.GROUP_SHARE_MIN_DELIVERY_COUNT_LIMIT, Settings.GROUP_SHARE_MAX_DELIVERY_COUNT_LIMIT);
    public static final PerGroupSetting<Integer> SHARE_PARTITION_MAX_RECORD_LOCKS = PerGroupSetting.inheriting(
                    Settings.GROUP_SHARE_PARTITION_MAX_RECORD_LOCKS, intFrom(100))
            .between(
                    Settings.GROUP_SHARE_MIN_PARTITION_MAX_RECORD_LOCKS,
                    Settings.GROUP_SHARE_MAX_PARTITION_MAX_RECORD_LOCKS);
    public static final PerGroupSetting<ShareOffsetReset> SHARE_AUTO_OFFSET_RESET = PerGroupSetting.of(
            "share.auto.offset.reset",
            ShareOffsetReset.TYPE,
            ShareOffsetReset.LATEST,
            "Where a share group begins in a topic that it has not read yet.");
    public static final PerGroupSetting<String> SHARE_ISOLATION_LEVEL = PerGroupSetting.of(
            "share.isolation.level",
            oneOf("read_committed", "read_uncommitted"),
            "read_uncommitted",
            "Whether the records of open and aborted transactions are delivered.");
    public static final PerGroupSetting<Boolean> SHARE_RENEW_ACKNOWLEDGE_ENABLE = PerGroupSetting.of(
            "share.renew.acknowledge.enable", BOOLEAN, true, "Whether a member may renew its lock on a record.");
    public static final PerGroupSetting<String> ERRORS_DEADLETTERQUEUE_TOPIC_NAME = PerGroupSetting.of(
            "errors.deadletterqueue.topic.name",
            new ValueType<>(
                    ConfigDef.Type.STRING,
                    "empty, or a topic's name that does not begin with __",
                    name -> name,
                    name -> name.isEmpty() || (Topic.isValid(name) && !name.startsWith("__"))),
            "",
            "The topic for a share group's records that were rejected, or delivered too often.");
    public static final PerGroupSetting<Boolean> ERRORS_DEADLETTERQUEUE_COPY_RECORD_ENABLE = PerGroupSetting.of(
            "errors.deadletterqueue.copy.record.enable",
            BOOLEAN,
            false,
            "Whether the dead-letter topic gets the key and value of a record, and not only its origin.");

    public static final PerGroupSetting<Integer> STREAMS_SESSION_TIMEOUT_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_STREAMS_SESSION_TIMEOUT_MS, intFrom(1))
            .between(Settings.GROUP_STREAMS_MIN_SESSION_TIMEOUT_MS, Settings.GROUP_STREAMS_MAX_SESSION_TIMEOUT_MS);
    public static final PerGroupSetting<Integer> STREAMS_HEARTBEAT_INTERVAL_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_STREAMS_HEARTBEAT_INTERVAL_MS, intFrom(1))
            .between(
                    Settings.GROUP_STREAMS_MIN_HEARTBEAT_INTERVAL_MS, Settings.GROUP_STREAMS_MAX_HEARTBEAT_INTERVAL_MS);
    public static final PerGroupSetting<Integer> STREAMS_ASSIGNMENT_INTERVAL_MS = PerGroupSetting.inheriting(
                    Settings.GROUP_STREAMS_ASSIGNMENT_INTERVAL_MS, intFrom(0))
            .between(
                    Settings.GROUP_STREAMS_MIN_ASSIGNMENT_INTERVAL_MS,
                    Settings.GROUP_STREAMS_MAX_ASSIGNMENT_INTERVAL_MS);
    public static final PerGroupSetting<Integer> STREAMS_NUM_STANDBY_REPLICAS = PerGroupSetting.inheriting(
                    Settings.GROUP_STREAMS_NUM_STANDBY_REPLICAS, intFrom(0))
            .between(null, Settings.GROUP_STREAMS_MAX_STANDBY_REPLICAS);
    public static final PerGroupSetting<Integer> STREAMS_INITIAL_REBALANCE_DELAY_MS =
            PerGroupSetting.inheriting(Settings.GROUP_STREAMS_INITIAL_REBALANCE_DELAY_MS, intFrom(0));
    public static final PerGroupSetting<List<String>> STREAMS_RACK_AWARE_ASSIGNMENT_TAGS = PerGroupSetting.inheriting(
            Settings.GROUP_STREAMS_RACK_AWARE_ASSIGNMENT_TAGS,
            ValueType.listWithoutGaps(
                    "a list of up to 20 different tags",
                    tags -> tags.size() <= 20 && Set.copyOf(tags).size() == tags.size()));

    /** A protocol's heartbeat interval, which must be below its session timeout. */
    record Liveness(PerGroupSetting<Integer> heartbeat, PerGroupSetting<Integer> session) {}

    static final List<Liveness> LIVENESS = List.of(
            new Liveness(CONSUMER_HEARTBEAT_INTERVAL_MS, CONSUMER_SESSION_TIMEOUT_MS),
            new Liveness(SHARE_HEARTBEAT_INTERVAL_MS, SHARE_SESSION_TIMEOUT_MS),
            new Liveness(STREAMS_HEARTBEAT_INTERVAL_MS, STREAMS_SESSION_TIMEOUT_MS));

    private static final Map<String, PerGroupSetting<?>> BY_KEY = new TreeMap<>();

    static {
        for (PerGroupSetting<?> setting : Settings.declaredIn(PerGroupSettings.class, PerGroupSetting.class)) {
            BY_KEY.put(setting.key(), setting);
        }
    }

    private PerGroupSettings() {}

    /** In the order of their keys. */
    public static Collection<PerGroupSetting<?>> all() {
        return Collections.unmodifiableCollection(BY_KEY.values());
    }

    public static Optional<PerGroupSetting<?>> named(String key) {
        return Optional.ofNullable(BY_KEY.get(key));
    }
}

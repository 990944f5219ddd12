package dev.klamm.config;

import static dev.klamm.config.TopicSetting.inheriting;
import static dev.klamm.config.ValueType.BOOLEAN;
import static dev.klamm.config.ValueType.LIST;
import static dev.klamm.config.ValueType.STRING;
import static dev.klamm.config.ValueType.longFrom;

import dev.klamm.config.TopicSetting.Synonym;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The table of topic settings. It includes every key of Kafka 3.9, so that each topic taken from Kafka is valid. */
public final class TopicSettings {
    private static final long MINUTE_MS = 60_000;
    private static final long HOUR_MS = 60 * MINUTE_MS;
    private static final String NO_EFFECT = "Stored and reported, but has no effect.";
    private static final ValueType<String> STRATEGY = ValueType.oneOf(
                    "TopicNameStrategy", "TopicRecordNameStrategy", "RecordNameStrategy")
            .withOptionalPrefix("io.confluent.kafka.serializers.subject.");

    public static final TopicSetting<List<String>> CLEANUP_POLICY =
            inheriting("cleanup.policy", Settings.LOG_CLEANUP_POLICY);
    public static final TopicSetting<String> COMPRESSION_TYPE =
            inheriting("compression.type", Settings.COMPRESSION_TYPE);
    public static final TopicSetting<Integer> COMPRESSION_GZIP_LEVEL =
            inheriting("compression.gzip.level", Settings.COMPRESSION_GZIP_LEVEL);
    public static final TopicSetting<Integer> COMPRESSION_LZ4_LEVEL =
            inheriting("compression.lz4.level", Settings.COMPRESSION_LZ4_LEVEL);
    public static final TopicSetting<Integer> COMPRESSION_ZSTD_LEVEL =
            inheriting("compression.zstd.level", Settings.COMPRESSION_ZSTD_LEVEL);
    public static final TopicSetting<Long> DELETE_RETENTION_MS =
            inheriting("delete.retention.ms", Settings.LOG_CLEANER_DELETE_RETENTION_MS);
    public static final TopicSetting<Long> FILE_DELETE_DELAY_MS =
            inheriting("file.delete.delay.ms", Settings.LOG_SEGMENT_DELETE_DELAY_MS);
    public static final TopicSetting<Long> FLUSH_MESSAGES =
            inheriting("flush.messages", Settings.LOG_FLUSH_INTERVAL_MESSAGES);
    public static final TopicSetting<Long> FLUSH_MS = TopicSetting.of(
            "flush.ms",
            longFrom(0),
            Long.MAX_VALUE,
            "How long a record may wait for an fsync.",
            new Synonym(Settings.LOG_FLUSH_INTERVAL_MS, 1),
            new Synonym(Settings.LOG_FLUSH_SCHEDULER_INTERVAL_MS, 1));
    public static final TopicSetting<Integer> INDEX_INTERVAL_BYTES =
            inheriting("index.interval.bytes", Settings.LOG_INDEX_INTERVAL_BYTES);
    public static final TopicSetting<Long> MAX_COMPACTION_LAG_MS =
            inheriting("max.compaction.lag.ms", Settings.LOG_CLEANER_MAX_COMPACTION_LAG_MS);
    public static final TopicSetting<Integer> MAX_MESSAGE_BYTES =
            inheriting("max.message.bytes", Settings.MESSAGE_MAX_BYTES);
    public static final TopicSetting<Long> MESSAGE_TIMESTAMP_AFTER_MAX_MS =
            inheriting("message.timestamp.after.max.ms", Settings.LOG_MESSAGE_TIMESTAMP_AFTER_MAX_MS);
    public static final TopicSetting<Long> MESSAGE_TIMESTAMP_BEFORE_MAX_MS =
            inheriting("message.timestamp.before.max.ms", Settings.LOG_MESSAGE_TIMESTAMP_BEFORE_MAX_MS);
    public static final TopicSetting<Long> MESSAGE_TIMESTAMP_DIFFERENCE_MAX_MS =
            inheriting("message.timestamp.difference.max.ms", Settings.LOG_MESSAGE_TIMESTAMP_DIFFERENCE_MAX_MS);
    public static final TopicSetting<String> MESSAGE_TIMESTAMP_TYPE =
            inheriting("message.timestamp.type", Settings.LOG_MESSAGE_TIMESTAMP_TYPE);
    public static final TopicSetting<Double> MIN_CLEANABLE_DIRTY_RATIO =
            inheriting("min.cleanable.dirty.ratio", Settings.LOG_CLEANER_MIN_CLEANABLE_RATIO);
    public static final TopicSetting<Long> MIN_COMPACTION_LAG_MS =
            inheriting("min.compaction.lag.ms", Settings.LOG_CLEANER_MIN_COMPACTION_LAG_MS);
    public static final TopicSetting<Integer> MIN_INSYNC_REPLICAS =
            inheriting("min.insync.replicas", Settings.MIN_INSYNC_REPLICAS);
    public static final TopicSetting<Long> RETENTION_BYTES =
            inheriting("retention.bytes", Settings.LOG_RETENTION_BYTES);
    public static final TopicSetting<Long> RETENTION_MS = TopicSetting.of(
            "retention.ms",
            longFrom(-1),
            168 * HOUR_MS,
            "How long records are kept. With -1, for ever.",
            new Synonym(Settings.LOG_RETENTION_MS, 1),
            new Synonym(Settings.LOG_RETENTION_MINUTES, MINUTE_MS),
            new Synonym(Settings.LOG_RETENTION_HOURS, HOUR_MS));
    public static final TopicSetting<Integer> SEGMENT_BYTES = inheriting("segment.bytes", Settings.LOG_SEGMENT_BYTES);
    public static final TopicSetting<Integer> SEGMENT_INDEX_BYTES =
            inheriting("segment.index.bytes", Settings.LOG_INDEX_SIZE_MAX_BYTES);
    public static final TopicSetting<Long> SEGMENT_JITTER_MS = TopicSetting.of(
            "segment.jitter.ms",
            longFrom(0),
            0L,
            "The most that is taken at random off segment.ms.",
            new Synonym(Settings.LOG_ROLL_JITTER_MS, 1),
            new Synonym(Settings.LOG_ROLL_JITTER_HOURS, HOUR_MS));
    public static final TopicSetting<Long> SEGMENT_MS = TopicSetting.of(
            "segment.ms",
            longFrom(1),
            168 * HOUR_MS,
            "The age at which a new segment begins.",
            new Synonym(Settings.LOG_ROLL_MS, 1),
            new Synonym(Settings.LOG_ROLL_HOURS, HOUR_MS));
    public static final TopicSetting<Boolean> UNCLEAN_LEADER_ELECTION_ENABLE =
            inheriting("unclean.leader.election.enable", Settings.UNCLEAN_LEADER_ELECTION_ENABLE);

    public static final TopicSetting<Boolean> REMOTE_STORAGE_ENABLE = TopicSetting.of(
            "remote.storage.enable",
            BOOLEAN,
            false,
            "Whether closed segments are uploaded to the remote store. It cannot be turned off again.");

    public static final TopicSetting<Boolean> SCHEMA_REGISTRY_OWNED = TopicSetting.of(
            "schema.registry.owned",
            BOOLEAN,
            false,
            "Whether the built-in schema registry alone writes to this topic. Only that registry sets it, on its own topic.");

    public static final TopicSetting<Boolean> ERRORS_DEADLETTERQUEUE_GROUP_ENABLE = TopicSetting.of(
            "errors.deadletterqueue.group.enable",
            BOOLEAN,
            false,
            "Whether share groups may use it as their dead-letter topic.");

    public static final TopicSetting<Boolean> KEY_SCHEMA_VALIDATION = TopicSetting.of(
            "key.schema.validation",
            BOOLEAN,
            false,
            "Whether a record is refused unless its key is null or has the id of a schema that is registered for the topic.");
    public static final TopicSetting<Boolean> VALUE_SCHEMA_VALIDATION = TopicSetting.of(
            "value.schema.validation",
            BOOLEAN,
            false,
            "Whether a record is refused unless its value is null or has the id of a schema that is registered for the topic.");
    public static final TopicSetting<String> KEY_SUBJECT_NAME_STRATEGY = TopicSetting.of(
            "key.subject.name.strategy",
            STRATEGY,
            "TopicNameStrategy",
            "The subjects that key.schema.validation accepts.");
    public static final TopicSetting<String> VALUE_SUBJECT_NAME_STRATEGY = TopicSetting.of(
            "value.subject.name.strategy",
            STRATEGY,
            "TopicNameStrategy",
            "The subjects that value.schema.validation accepts.");

    public static final TopicSetting<List<String>> FOLLOWER_REPLICATION_THROTTLED_REPLICAS = TopicSetting.of(
            "follower.replication.throttled.replicas",
            LIST,
            List.of(),
            "The replicas that follower.replication.throttled.rate holds back, as PARTITION:BROKER,... or * for all.");
    public static final TopicSetting<List<String>> LEADER_REPLICATION_THROTTLED_REPLICAS = TopicSetting.of(
            "leader.replication.throttled.replicas",
            LIST,
            List.of(),
            "The replicas that leader.replication.throttled.rate holds back, as PARTITION:BROKER,... or * for all.");
    public static final TopicSetting<Long> LOCAL_RETENTION_BYTES =
            inheriting("local.retention.bytes", Settings.LOG_LOCAL_RETENTION_BYTES);
    public static final TopicSetting<Long> LOCAL_RETENTION_MS =
            inheriting("local.retention.ms", Settings.LOG_LOCAL_RETENTION_MS);
    public static final TopicSetting<Boolean> MESSAGE_DOWNCONVERSION_ENABLE =
            TopicSetting.of("message.downconversion.enable", BOOLEAN, true, NO_EFFECT);
    public static final TopicSetting<String> MESSAGE_FORMAT_VERSION =
            TopicSetting.of("message.format.version", STRING, "3.0-IV1", NO_EFFECT);
    public static final TopicSetting<Boolean> PREALLOCATE = TopicSetting.of("preallocate", BOOLEAN, false, NO_EFFECT);
    public static final TopicSetting<Boolean> REMOTE_LOG_COPY_DISABLE =
            TopicSetting.of("remote.log.copy.disable", BOOLEAN, false, "Must be false for a tiered topic.");
    public static final TopicSetting<Boolean> REMOTE_LOG_DELETE_ON_DISABLE =
            TopicSetting.of("remote.log.delete.on.disable", BOOLEAN, false, NO_EFFECT);

    /** Kafka lacks these, so DescribeConfigs lists them only where they are set. */
    public static final List<TopicSetting<?>> SCHEMA_VALIDATION = List.of(
            KEY_SCHEMA_VALIDATION, VALUE_SCHEMA_VALIDATION, KEY_SUBJECT_NAME_STRATEGY, VALUE_SUBJECT_NAME_STRATEGY);

    private static final Map<String, TopicSetting<?>> BY_KEY = new TreeMap<>();

    static {
        for (TopicSetting<?> setting : Settings.declaredIn(TopicSettings.class, TopicSetting.class)) {
            BY_KEY.put(setting.key(), setting);
        }
    }

    private TopicSettings() {}

    /** In the order of their keys. */
    public static Collection<TopicSetting<?>> all() {
        return Collections.unmodifiableCollection(BY_KEY.values());
    }

    public static Optional<TopicSetting<?>> named(String key) {
        return Optional.ofNullable(BY_KEY.get(key));
    }

    /** Whether only a mirror or the schema registry sets it. */
    public static boolean isReadOnly(String key) {
        return key.startsWith(TopicMirror.PREFIX) || key.equals(SCHEMA_REGISTRY_OWNED.key());
    }

    /** The broker setting that gives this topic setting its default. */
    static Optional<String> brokerKeyOf(String topicKey) {
        return named(topicKey)
                .flatMap(setting -> setting.synonyms().stream().findFirst())
                .map(synonym -> synonym.setting().key());
    }
}

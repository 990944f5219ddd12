package dev.klamm.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one topic, worked out once so that the data path only reads fields.
 *
 * @param retentionMs negative for no limit, as is {@code retentionBytes}. A mirrored topic has neither limit, since it
 *     deletes what its source deletes.
 * @param compressionType "producer", "uncompressed" or the name of a codec
 * @param mirror null unless the topic is mirrored, or was
 * @param sourceRetentionMs for a mirrored topic, the {@code retention.ms} that it has from its source. Otherwise negative.
 * @param schemaValidation null unless keys or values are validated
 * @param overrides the topic's own values, as stored
 */
public record TopicConfig(
        int segmentBytes,
        long segmentMs,
        long segmentJitterMs,
        int segmentIndexBytes,
        int indexIntervalBytes,
        long flushMessages,
        long flushMs,
        long retentionMs,
        long retentionBytes,
        int maxMessageBytes,
        int minInsyncReplicas,
        boolean uncleanLeaderElectionEnable,
        boolean deletes,
        boolean compacts,
        String compressionType,
        int compressionGzipLevel,
        int compressionLz4Level,
        int compressionZstdLevel,
        boolean logAppendTime,
        long timestampBeforeMaxMs,
        long timestampAfterMaxMs,
        long deleteRetentionMs,
        double minCleanableDirtyRatio,
        long minCompactionLagMs,
        long maxCompactionLagMs,
        long fileDeleteDelayMs,
        boolean tiered,
        long localRetentionMs,
        long localRetentionBytes,
        @Nullable TopicMirror mirror,
        long sourceRetentionMs,
        boolean ownedBySchemaRegistry,
        boolean takesDeadLetters,
        @Nullable SchemaValidation schemaValidation,
        Map<String, String> overrides) {
    /** Stands in for settings that are lost or unknown, where a default could delete what the topic should keep. */
    public static final Map<String, String> KEEP_EVERYTHING = Map.of(
            TopicSettings.CLEANUP_POLICY.key(), "delete",
            TopicSettings.RETENTION_MS.key(), "-1",
            TopicSettings.RETENTION_BYTES.key(), "-1");

    private static final long NO_LIMIT = -1;

    /** Stored keys and values that we cannot read count as unset: another version may have written them. */
    public static TopicConfig of(BrokerConfig broker, Map<String, String> overrides) {
        TopicConfigResolver values = new TopicConfigResolver(broker, Map.copyOf(overrides));
        List<String> policy = values.get(TopicSettings.CLEANUP_POLICY);
        TopicMirror mirror = TopicMirror.of(overrides);
        boolean followsSource = mirror != null && mirror.refusesWrites();
        return new TopicConfig(
                values.get(TopicSettings.SEGMENT_BYTES),
                values.get(TopicSettings.SEGMENT_MS),
                values.get(TopicSettings.SEGMENT_JITTER_MS),
                values.get(TopicSettings.SEGMENT_INDEX_BYTES),
                values.get(TopicSettings.INDEX_INTERVAL_BYTES),
                values.get(TopicSettings.FLUSH_MESSAGES),
                values.get(TopicSettings.FLUSH_MS),
                followsSource ? NO_LIMIT : values.get(TopicSettings.RETENTION_MS),
                followsSource ? NO_LIMIT : values.get(TopicSettings.RETENTION_BYTES),
                values.get(TopicSettings.MAX_MESSAGE_BYTES),
                values.get(TopicSettings.MIN_INSYNC_REPLICAS),
                values.get(TopicSettings.UNCLEAN_LEADER_ELECTION_ENABLE),
                policy.contains("delete"),
                policy.contains("compact"),
                values.get(TopicSettings.COMPRESSION_TYPE),
                values.get(TopicSettings.COMPRESSION_GZIP_LEVEL),
                values.get(TopicSettings.COMPRESSION_LZ4_LEVEL),
                values.get(TopicSettings.COMPRESSION_ZSTD_LEVEL),
                values.get(TopicSettings.MESSAGE_TIMESTAMP_TYPE).equals("LogAppendTime"),
                values.timestampLimitMs(TopicSettings.MESSAGE_TIMESTAMP_BEFORE_MAX_MS),
                values.timestampAheadLimitMs(),
                values.get(TopicSettings.DELETE_RETENTION_MS),
                values.get(TopicSettings.MIN_CLEANABLE_DIRTY_RATIO),
                values.get(TopicSettings.MIN_COMPACTION_LAG_MS),
                values.get(TopicSettings.MAX_COMPACTION_LAG_MS),
                values.get(TopicSettings.FILE_DELETE_DELAY_MS),
                values.get(TopicSettings.REMOTE_STORAGE_ENABLE),
                values.localLimit(TopicSettings.LOCAL_RETENTION_MS, TopicSettings.RETENTION_MS),
                values.localLimit(TopicSettings.LOCAL_RETENTION_BYTES, TopicSettings.RETENTION_BYTES),
                mirror,
                followsSource ? values.get(TopicSettings.RETENTION_MS) : NO_LIMIT,
                values.get(TopicSettings.SCHEMA_REGISTRY_OWNED),
                values.get(TopicSettings.ERRORS_DEADLETTERQUEUE_GROUP_ENABLE),
                values.validatesSchemas() ? SchemaValidation.of(values) : null,
                values.overrides());
    }
}

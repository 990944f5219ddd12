package dev.klamm.config;

import static dev.klamm.config.SettingAssignment.quote;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.InvalidConfigurationException;

/** What the values of a topic must satisfy before they are stored. */
public final class TopicConfigValidator {
    /** A topic's values share one znode, and no valid value comes near this. */
    private static final int MAX_VALUE_CHARS = 32_767;

    private TopicConfigValidator() {}

    /** Throws {@link InvalidConfigurationException} with the cause and the fix. */
    public static void check(Map<String, String> overrides) {
        overrides.forEach(TopicConfigValidator::checkValue);
        if (valueOf(TopicSettings.MIN_COMPACTION_LAG_MS, overrides)
                > valueOf(TopicSettings.MAX_COMPACTION_LAG_MS, overrides)) {
            throw new InvalidConfigurationException(
                    "min.compaction.lag.ms is greater than max.compaction.lag.ms. Lower the first or raise the second.");
        }
        if (valueOf(TopicSettings.COMPRESSION_GZIP_LEVEL, overrides) == 0) {
            throw invalid(TopicSettings.COMPRESSION_GZIP_LEVEL.key(), "0", "from 1 to 9, or -1");
        }
        checkThrottle(TopicSettings.LEADER_REPLICATION_THROTTLED_REPLICAS, overrides);
        checkThrottle(TopicSettings.FOLLOWER_REPLICATION_THROTTLED_REPLICAS, overrides);
        String format = valueOf(TopicSettings.MESSAGE_FORMAT_VERSION, overrides);
        if (!format.matches("\\d+(\\.\\d+){1,3}(-IV\\d+)?")) {
            throw invalid(TopicSettings.MESSAGE_FORMAT_VERSION.key(), format, "a Kafka version, as in 3.0-IV1");
        }
    }

    private static void checkValue(String key, String value) {
        ValueType<?> type = TopicSettings.named(key)
                .orElseThrow(() -> unknown(key))
                .setting()
                .type();
        if (value.length() > MAX_VALUE_CHARS) {
            throw invalid(key, value, "at most " + MAX_VALUE_CHARS + " characters long");
        }
        try {
            type.parse(value.strip());
        } catch (IllegalArgumentException e) {
            throw invalid(key, value, type.expected());
        }
    }

    private static void checkThrottle(TopicSetting<List<String>> setting, Map<String, String> overrides) {
        List<String> replicas = valueOf(setting, overrides);
        if (!replicas.equals(List.of("*")) && !replicas.stream().allMatch(replica -> replica.matches("\\d+:\\d+"))) {
            throw invalid(setting.key(), String.join(",", replicas), "* or a list of PARTITION:BROKER");
        }
    }

    private static <T> T valueOf(TopicSetting<T> topicSetting, Map<String, String> overrides) {
        Setting<T> setting = topicSetting.setting();
        String text = overrides.get(setting.key());
        return text == null
                ? setting.defaultValue().orElseThrow()
                : setting.type().parse(text.strip());
    }

    private static InvalidConfigurationException unknown(String key) {
        List<String> known = TopicSettings.all().stream().map(TopicSetting::key).toList();
        String hint = KeySuggestions.nearest(key.replaceFirst("^confluent\\.", ""), known)
                .map(meant -> " Did you mean " + meant + "?")
                .orElse("");
        return new InvalidConfigurationException("Unknown topic config name: " + quote(key) + "." + hint);
    }

    private static InvalidConfigurationException invalid(String key, String value, String expected) {
        return new InvalidConfigurationException(
                "Invalid value " + quote(value) + " for configuration " + key + ". It must be " + expected + ".");
    }

    /** Kafka 3.9 would refuse every later change of a topic that has a setting which it does not know. */
    public static void checkDeadLetters(boolean finalized, Map<String, String> settings) {
        String key = TopicSettings.ERRORS_DEADLETTERQUEUE_GROUP_ENABLE.key();
        require(finalized || !settings.containsKey(key), "Kafka 3.9 lacks " + key + ". Run klamm finalize first.");
    }

    /**
     * Checks the tiered storage settings among values that have passed {@link #check}.
     *
     * @param before the topic's overrides before the change
     * @throws InvalidConfigurationException with the cause and the fix
     */
    public static void checkTiering(
            BrokerConfig broker, boolean finalized, Map<String, String> before, Map<String, String> after) {
        var values = new TopicConfigResolver(broker, after);
        if (!values.get(TopicSettings.REMOTE_STORAGE_ENABLE)) {
            require(
                    !new TopicConfigResolver(broker, before).get(TopicSettings.REMOTE_STORAGE_ENABLE),
                    "remote.storage.enable cannot be turned off, since some records may exist only in the remote store."
                            + " Keep it at true.");
            return;
        }
        require(
                broker.get(Settings.REMOTE_LOG_STORAGE_SYSTEM_ENABLE),
                "This broker has no remote storage. Set remote.log.storage.system.enable and remote.log.storage.uri"
                        + " on all brokers, or leave remote.storage.enable at false.");
        require(finalized, "Kafka could not read Klamm's remote storage. Run klamm finalize first.");
        require(
                values.get(TopicSettings.CLEANUP_POLICY).equals(List.of("delete")),
                "A compacted topic cannot have remote storage. Set cleanup.policy to delete.");
        require(
                !values.get(TopicSettings.REMOTE_LOG_COPY_DISABLE),
                "Uploads cannot be turned off. Leave remote.log.copy.disable at false.");
        requireWithin(values, TopicSettings.LOCAL_RETENTION_MS, TopicSettings.RETENTION_MS);
        requireWithin(values, TopicSettings.LOCAL_RETENTION_BYTES, TopicSettings.RETENTION_BYTES);
    }

    private static void requireWithin(TopicConfigResolver values, TopicSetting<Long> local, TopicSetting<Long> total) {
        long own = values.own(local).orElse(-2L);
        long whole = values.get(total);
        require(
                whole < 0 || (own != -1 && own <= whole),
                local.key() + " keeps more than " + total.key() + ". Lower the first or raise the second.");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new InvalidConfigurationException(otherwise);
        }
    }
}

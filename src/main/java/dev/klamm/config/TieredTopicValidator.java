package dev.klamm.config;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.InvalidConfigurationException;

/** Checks a topic's tiered storage settings. */
public final class TieredTopicValidator {
    private TieredTopicValidator() {}

    /**
     * Expects values that are each valid on their own.
     *
     * @param before the topic's overrides before the change
     * @throws InvalidConfigurationException with the cause and the fix
     */
    public static void check(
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

    /** The local retention limit, which never exceeds the total retention limit. Negative for none. */
    static long localLimit(TopicConfigResolver values, TopicSetting<Long> local, TopicSetting<Long> total) {
        long own = values.get(local);
        long whole = values.get(total);
        return own < 0 || (whole >= 0 && whole < own) ? whole : own;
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

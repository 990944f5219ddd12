package dev.klamm.config;

import java.util.List;
import java.util.Map;

/**
 * The values of {@code default.replication.factor} and {@code min.insync.replicas} where nobody has set them. They are
 * Kafka's until the cluster is finalized, and from then on depend on how many replicas there can be.
 */
public record ReplicationDefaults(int replicationFactor, int minInsyncReplicas) {
    /** The fewest replicas with which every write can be on two brokers while one broker is down. */
    private static final int SAFE_FACTOR = 3;

    private static final int SAFE_MIN_ISR = 2;

    /** For a partition with this many replicas, or for a new topic with this many live brokers. */
    public static ReplicationDefaults of(boolean finalized, int replicas) {
        if (!finalized) {
            return new ReplicationDefaults(1, 1);
        }
        return replicas >= SAFE_FACTOR
                ? new ReplicationDefaults(SAFE_FACTOR, SAFE_MIN_ISR)
                : new ReplicationDefaults(Math.max(1, replicas), 1);
    }

    /** The replication factor that a topic grows to if it was created without one while there were too few brokers. */
    public static int fullFactor(BrokerConfig broker) {
        return setsFactor(broker) ? broker.get(Settings.DEFAULT_REPLICATION_FACTOR) : SAFE_FACTOR;
    }

    public static boolean setsFactor(BrokerConfig broker) {
        return broker.sourceOf(Settings.DEFAULT_REPLICATION_FACTOR) != SettingSource.DEFAULT;
    }

    /** Whether the broker or a topic with these overrides has a minimum of its own, even if that is 1. */
    public static boolean setsMinIsr(BrokerConfig broker, Map<String, String> overrides) {
        return broker.sourceOf(Settings.MIN_INSYNC_REPLICAS) != SettingSource.DEFAULT
                || new TopicConfigResolver(broker, overrides)
                        .own(TopicSettings.MIN_INSYNC_REPLICAS)
                        .isPresent();
    }

    /** The settings of a topic or a broker, with these defaults in place of Kafka's. */
    public List<DescribedSetting> applyTo(List<DescribedSetting> described) {
        Map<String, Integer> defaults = Map.of(
                Settings.DEFAULT_REPLICATION_FACTOR.key(), replicationFactor,
                Settings.MIN_INSYNC_REPLICAS.key(), minInsyncReplicas);
        return described.stream()
                .map(entry -> {
                    Integer value = defaults.get(entry.setting().key());
                    return value == null ? entry : entry.withDefault(value);
                })
                .toList();
    }
}

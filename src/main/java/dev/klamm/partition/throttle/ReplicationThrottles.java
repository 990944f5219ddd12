package dev.klamm.partition.throttle;

import static dev.klamm.config.Settings.FOLLOWER_REPLICATION_THROTTLED_RATE;
import static dev.klamm.config.Settings.LEADER_REPLICATION_THROTTLED_RATE;
import static dev.klamm.config.TopicSettings.FOLLOWER_REPLICATION_THROTTLED_REPLICAS;
import static dev.klamm.config.TopicSettings.LEADER_REPLICATION_THROTTLED_REPLICAS;

import dev.klamm.config.LiveConfig;
import dev.klamm.config.Setting;
import dev.klamm.config.TopicSetting;
import dev.klamm.config.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;

/**
 * Which of this broker's replicas are copied at a limited rate, as leaders and as followers. It is asked only about
 * followers that lack committed records, so replicas that are in sync are neither held back nor counted.
 */
public record ReplicationThrottles(Side leader, Side follower) {
    /** The leader's or the follower's throttle, and the replicas that it covers. Any thread may use it. */
    public static final class Side {
        private static final String ALL = "*";

        private final TopicSetting<List<String>> throttledReplicasSetting;
        private final String ownSuffix;
        private final ByteRateThrottle throttle;
        private final Map<String, Set<String>> replicasByTopic = new ConcurrentHashMap<>();

        private Side(
                LiveConfig live,
                int brokerId,
                TopicSetting<List<String>> throttledReplicasSetting,
                Setting<Long> rate) {
            this.throttledReplicasSetting = throttledReplicasSetting;
            this.ownSuffix = ":" + brokerId;
            this.throttle = new ByteRateThrottle(() -> live.get(rate));
        }

        public boolean covers(TopicPartition partition) {
            Set<String> replicas = replicasByTopic.get(partition.topic());
            return replicas != null && (replicas.contains(ALL) || replicas.contains(partition.partition() + ownSuffix));
        }

        /** Shared by all replicas that are covered. */
        public ByteRateThrottle throttle() {
            return throttle;
        }

        private void update(String topic, Map<String, String> overrides) {
            String replicas = overrides.get(throttledReplicasSetting.key());
            if (replicas == null) {
                replicasByTopic.remove(topic);
            } else {
                replicasByTopic.put(topic, Set.copyOf(ValueType.LIST.parse(replicas)));
            }
        }
    }

    public ReplicationThrottles(LiveConfig live, int brokerId) {
        this(
                new Side(live, brokerId, LEADER_REPLICATION_THROTTLED_REPLICAS, LEADER_REPLICATION_THROTTLED_RATE),
                new Side(live, brokerId, FOLLOWER_REPLICATION_THROTTLED_REPLICAS, FOLLOWER_REPLICATION_THROTTLED_RATE));
    }

    public void update(String topic, Map<String, String> overrides) {
        leader.update(topic, overrides);
        follower.update(topic, overrides);
    }
}

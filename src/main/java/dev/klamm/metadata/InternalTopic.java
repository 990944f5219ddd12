package dev.klamm.metadata;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Setting;
import dev.klamm.config.Settings;
import dev.klamm.config.TopicSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A compacted topic in which a coordinator keeps its state. An entry in {@link #ALL} makes a topic internal: it is
 * created on first use with these settings, gains replicas as brokers join, is closed to clients' writes, and is where
 * FindCoordinator looks for keys of its type.
 */
public record InternalTopic(
        String name,
        int coordinatorKeyType,
        Setting<Integer> partitions,
        Setting<Integer> replicationFactor,
        Setting<Integer> segmentBytes,
        Function<BrokerConfig, Map<String, String>> ownConfigs) {
    public static final String CONSUMER_OFFSETS = "__consumer_offsets";
    public static final String TRANSACTION_STATE = "__transaction_state";
    public static final String SHARE_GROUP_STATE = "__share_group_state";

    public static final List<InternalTopic> ALL = List.of(
            new InternalTopic(
                    CONSUMER_OFFSETS,
                    /* coordinatorKeyType= */ 0,
                    Settings.OFFSETS_TOPIC_NUM_PARTITIONS,
                    Settings.OFFSETS_TOPIC_REPLICATION_FACTOR,
                    Settings.OFFSETS_TOPIC_SEGMENT_BYTES,
                    config -> Map.of(TopicSettings.COMPRESSION_TYPE.key(), "producer")),
            new InternalTopic(
                    TRANSACTION_STATE,
                    /* coordinatorKeyType= */ 1,
                    Settings.TRANSACTION_STATE_LOG_NUM_PARTITIONS,
                    Settings.TRANSACTION_STATE_LOG_REPLICATION_FACTOR,
                    Settings.TRANSACTION_STATE_LOG_SEGMENT_BYTES,
                    config -> Map.of(
                            TopicSettings.COMPRESSION_TYPE.key(), "uncompressed",
                            TopicSettings.UNCLEAN_LEADER_ELECTION_ENABLE.key(), "false",
                            TopicSettings.MIN_INSYNC_REPLICAS.key(),
                                    config.get(Settings.TRANSACTION_STATE_LOG_MIN_ISR)
                                            .toString())),
            new InternalTopic(
                    SHARE_GROUP_STATE,
                    /* coordinatorKeyType= */ 2,
                    Settings.SHARE_COORDINATOR_STATE_TOPIC_NUM_PARTITIONS,
                    Settings.SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR,
                    Settings.SHARE_COORDINATOR_STATE_TOPIC_SEGMENT_BYTES,
                    config -> Map.of(
                            TopicSettings.COMPRESSION_TYPE.key(),
                            "producer",
                            TopicSettings.UNCLEAN_LEADER_ELECTION_ENABLE.key(),
                            "false",
                            TopicSettings.MIN_INSYNC_REPLICAS.key(),
                            config.get(Settings.SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR)
                                    .toString())));

    /** Called for every produce, so it allocates nothing. */
    public static @Nullable InternalTopic named(String name) {
        for (int i = 0; i < ALL.size(); i++) {
            if (ALL.get(i).name.equals(name)) {
                return ALL.get(i);
            }
        }
        return null;
    }

    /** The topic whose leaders coordinate the keys of this type in a FindCoordinator request. */
    public static @Nullable InternalTopic forCoordinatorKeyType(byte keyType) {
        return ALL.stream()
                .filter(topic -> topic.coordinatorKeyType == keyType)
                .findAny()
                .orElse(null);
    }

    /** The settings that the topic is created with. */
    public Map<String, String> topicConfigs(BrokerConfig config) {
        Map<String, String> configs = new HashMap<>(ownConfigs.apply(config));
        configs.put(TopicSettings.CLEANUP_POLICY.key(), "compact");
        configs.put(TopicSettings.SEGMENT_BYTES.key(), config.get(segmentBytes).toString());
        return configs;
    }
}

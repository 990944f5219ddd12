package dev.klamm.partition;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.zookeeper.ConfigZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.Uuid;

/** The settings of the topics that have replicas here. Remembering them spares a failover the trip to ZooKeeper. */
final class TopicConfigs {
    private static final int ANY_VERSION = -1;

    private final BrokerConfig broker;
    private final ZooKeeperClient zooKeeper;
    private final Map<String, Uuid> ids = new HashMap<>();
    private final Map<String, TopicConfig> configs = new HashMap<>();

    TopicConfigs(BrokerConfig broker, ZooKeeperClient zooKeeper) {
        this.broker = broker;
        this.zooKeeper = zooKeeper;
    }

    /** For a topic that was learnt. */
    TopicConfig of(String topic) {
        return Objects.requireNonNull(configs.get(topic));
    }

    /** Reads the settings of those topics that are new, or are another topic under an old name. */
    Future<?> learn(Map<String, Uuid> topics) {
        List<String> unknown = topics.entrySet().stream()
                .filter(topic -> !topic.getValue().equals(ids.get(topic.getKey())))
                .map(Map.Entry::getKey)
                .toList();
        if (unknown.isEmpty()) {
            return Future.succeededFuture();
        }
        // Our member of the ensemble may be behind the controller's. A write, even an empty one, makes it catch up.
        return zooKeeper
                .multi(List.of(Write.check(Znodes.CONFIG, ANY_VERSION)))
                .compose(caughtUp -> read(unknown))
                .andThen(read -> {
                    if (read.succeeded()) {
                        ids.putAll(topics);
                    }
                });
    }

    /** Reads again those of the topics that are known, and gives their settings. */
    Future<Map<String, TopicConfig>> refresh(Collection<String> topics) {
        return read(topics.stream().filter(ids::containsKey).toList());
    }

    Future<Map<String, TopicConfig>> refreshAll() {
        return refresh(ids.keySet());
    }

    void forget(String topic) {
        ids.remove(topic);
        configs.remove(topic);
    }

    private Future<Map<String, TopicConfig>> read(List<String> topics) {
        return zooKeeper
                .getAll(topics.stream().map(Znodes::topicConfig).toList())
                .map(nodes -> {
                    Map<String, TopicConfig> read = new HashMap<>();
                    for (int i = 0; i < topics.size(); i++) {
                        Map<String, String> overrides = nodes.get(i)
                                .map(node -> ConfigZnode.parse(node.data()).config())
                                .orElse(Map.of());
                        read.put(topics.get(i), TopicConfig.of(broker, overrides));
                    }
                    configs.putAll(read);
                    return read;
                });
    }
}

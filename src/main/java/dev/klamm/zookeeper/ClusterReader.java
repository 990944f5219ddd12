package dev.klamm.zookeeper;

import dev.klamm.zookeeper.znode.BrokerZnode;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/** Reads all znodes of one kind, for callers that cannot ask a controller. Malformed znodes are skipped. */
public record ClusterReader(ZooKeeperClient zooKeeper) {
    public Future<Map<Integer, BrokerZnode>> brokers() {
        return zooKeeper.children(ZnodePaths.BROKER_IDS).compose(names -> {
            List<Integer> ids = names.stream()
                    .filter(name -> name.matches("\\d{1,10}") && Long.parseLong(name) <= Integer.MAX_VALUE)
                    .map(Integer::valueOf)
                    .toList();
            return read(ids, ZnodePaths::broker, BrokerZnode::parse);
        });
    }

    public Future<Map<String, TopicZnode>> topics() {
        return zooKeeper
                .children(ZnodePaths.TOPICS)
                .compose(names -> read(names, ZnodePaths::topic, TopicZnode::parse));
    }

    public Future<Boolean> hasReplicasOn(int brokerId) {
        return topics().map(topics -> topics.values().stream()
                .flatMap(topic -> topic.partitions().values().stream())
                .anyMatch(replicas -> replicas.all().contains(brokerId)));
    }

    public Future<Map<String, ConfigZnode>> topicConfigs() {
        return zooKeeper
                .children(ZnodePaths.TOPICS)
                .compose(names -> read(names, ZnodePaths::topicConfig, ConfigZnode::parse));
    }

    /** The ISRs that contain the broker, except those of topics that are being deleted. */
    public Future<Map<TopicPartition, List<Integer>>> isrsWith(int brokerId) {
        Future<List<String>> toDelete = zooKeeper.children(ZnodePaths.DELETE_TOPICS);
        return toDelete.compose(names -> topics()).compose(topics -> {
            toDelete.result().forEach(topics::remove);
            List<TopicPartition> held = new ArrayList<>();
            topics.forEach((name, topic) -> topic.partitions().forEach((index, replicas) -> {
                if (replicas.all().contains(brokerId)) {
                    held.add(new TopicPartition(name, index));
                }
            }));
            return read(held, each -> ZnodePaths.partitionState(each.topic(), each.partition()), ClusterReader::isrIn)
                    .onSuccess(isrs -> isrs.values().removeIf(isr -> !isr.contains(brokerId)));
        });
    }

    private static List<Integer> isrIn(byte[] state) {
        return PartitionStateZnode.parse(state).isr();
    }

    private <K, V> Future<Map<K, V>> read(List<K> keys, Function<K, String> path, Function<byte[], V> parser) {
        return zooKeeper.getAll(keys.stream().map(path).toList()).map(nodes -> {
            Map<K, V> found = new HashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                K key = keys.get(i);
                try {
                    nodes.get(i).ifPresent(node -> found.put(key, parser.apply(node.data())));
                } catch (IllegalArgumentException malformed) {
                    // Skipped, so that one bad znode does not hide the others.
                }
            }
            return found;
        });
    }
}

package dev.klamm.migration;

import dev.klamm.zookeeper.ClusterReader;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.BrokerZnode;
import dev.klamm.zookeeper.znode.FeatureZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Whether a migration is finalized, and which brokers run Klamm or Kafka. Finalizing rules out a rollback to Kafka.
 *
 * @param down the brokers that hold a replica and are not registered, so that their software is unknown
 */
public record Finalization(boolean done, List<Integer> klamm, List<Integer> kafka, List<Integer> down) {
    public static Future<Finalization> survey(ZooKeeperClient zooKeeper) {
        var clusterReader = new ClusterReader(zooKeeper);
        var stored = zooKeeper.get(ZnodePaths.FINALIZED);
        var topics = clusterReader.topics();
        var brokers = clusterReader.brokers();
        return Future.all(stored, topics, brokers)
                .map(read -> of(stored.result().isPresent(), topics.result().values(), brokers.result()));
    }

    /** Finalizes, and stores a feature that Kafka does not know, so that a Kafka broker exits if it is started. */
    public static Future<?> store(ZooKeeperClient zooKeeper) {
        return zooKeeper.multi(List.of(
                Write.create(ZnodePaths.FINALIZED),
                Write.set(ZnodePaths.FEATURE, FeatureZnode.closedToKafka(), Write.ANY_VERSION)));
    }

    private static Finalization of(boolean done, Collection<TopicZnode> topics, Map<Integer, BrokerZnode> brokers) {
        Set<Integer> klamm = new TreeSet<>();
        Set<Integer> kafka = new TreeSet<>();
        Set<Integer> down = new TreeSet<>();
        brokers.forEach((id, broker) -> (broker.isKafka() ? kafka : klamm).add(id));
        topics.forEach(topic -> topic.partitions().values().forEach(replicas -> down.addAll(replicas.all())));
        down.removeAll(brokers.keySet());
        return new Finalization(done, List.copyOf(klamm), List.copyOf(kafka), List.copyOf(down));
    }
}

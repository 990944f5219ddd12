package dev.klamm.monitor;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.klamm.zookeeper.ClusterReader;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.BrokerZnode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The brokers in ZooKeeper. The metadata lacks those that the controller cannot reach, and does not say which run Kafka. */
final class Registrations {
    private static final long FIRST_READ_TIMEOUT_MS = 500;

    private final ClusterReader clusterReader;
    private final Future<?> firstRead;
    private Map<Integer, BrokerZnode> byId = Map.of();

    Registrations(ZooKeeperClient zooKeeper) {
        clusterReader = new ClusterReader(zooKeeper);
        zooKeeper.watch(ZnodePaths.BROKER_IDS, this::read);
        firstRead = read().timeout(FIRST_READ_TIMEOUT_MS, TimeUnit.MILLISECONDS);
    }

    /** As last read. Never fails. */
    Future<Map<Integer, BrokerZnode>> all() {
        return firstRead.transform(evenIfFailed -> Future.succeededFuture(byId));
    }

    /** These are not on the cluster bus. */
    Future<Set<Integer>> kafkaIds() {
        return all().map(brokers -> brokers.entrySet().stream()
                .filter(broker -> broker.getValue().isKafka())
                .map(Map.Entry::getKey)
                .collect(toUnmodifiableSet()));
    }

    private Future<?> read() {
        return clusterReader.brokers().onSuccess(brokers -> byId = brokers);
    }
}

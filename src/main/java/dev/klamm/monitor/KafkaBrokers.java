package dev.klamm.monitor;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.klamm.zookeeper.ClusterReader;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The registered brokers that run Kafka, and so are not on the cluster bus. */
final class KafkaBrokers {
    private static final long FIRST_READ_TIMEOUT_MS = 500;

    private final ClusterReader clusterReader;
    private final Future<?> firstRead;
    private Set<Integer> ids = Set.of();

    KafkaBrokers(ZooKeeperClient zooKeeper) {
        clusterReader = new ClusterReader(zooKeeper);
        zooKeeper.watch(ZnodePaths.BROKER_IDS, this::read);
        firstRead = read().timeout(FIRST_READ_TIMEOUT_MS, TimeUnit.MILLISECONDS);
    }

    /** The ids as last read from ZooKeeper. Never fails. */
    Future<Set<Integer>> ids() {
        return firstRead.transform(evenIfFailed -> Future.succeededFuture(ids));
    }

    private Future<?> read() {
        return clusterReader
                .brokers()
                .onSuccess(brokers -> ids = brokers.entrySet().stream()
                        .filter(broker -> broker.getValue().isKafka())
                        .map(Map.Entry::getKey)
                        .collect(toUnmodifiableSet()));
    }
}

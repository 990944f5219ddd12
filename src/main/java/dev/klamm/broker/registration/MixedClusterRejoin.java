package dev.klamm.broker.registration;

import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.ClusterReader;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.BrokerZnode;
import dev.klamm.zookeeper.znode.ControllerZnode;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides how a broker that may have lost records joins a cluster that has Kafka brokers. A Kafka controller ignores
 * the untrusted mark, so the broker waits until it has been dropped from every ISR in which another broker could lead.
 */
final class MixedClusterRejoin {
    private static final Logger LOG = LoggerFactory.getLogger(MixedClusterRejoin.class);

    enum Decision {
        WAIT,
        REGISTER_MARKED,
        /** A Kafka controller never deletes the mark, so a later Klamm controller would distrust a sound replica. */
        REGISTER_UNMARKED
    }

    private final Loop loop;
    private final ClusterReader clusterReader;
    private final int brokerId;
    private final long timeoutMs;
    private boolean waiting;
    private long waitingSinceMs;

    /** The wait is bounded, since a partition that has no leader may keep its ISR for good. */
    MixedClusterRejoin(Loop loop, ZooKeeperClient zooKeeper, int brokerId, long timeoutMs) {
        this.loop = loop;
        this.clusterReader = new ClusterReader(zooKeeper);
        this.brokerId = brokerId;
        this.timeoutMs = timeoutMs;
    }

    Future<Decision> decide(Optional<Znode> controller) {
        return clusterReader.brokers().compose(others -> {
            others.remove(brokerId);
            if (others.values().stream().noneMatch(BrokerZnode::isKafka)) {
                return Future.succeededFuture(Decision.REGISTER_MARKED);
            }
            return clusterReader.isrsWith(brokerId).map(isrs -> {
                long isrsWithOtherLiveBroker = isrs.values().stream()
                        .filter(isr -> isr.stream().anyMatch(others::containsKey))
                        .count();
                if (isrsWithOtherLiveBroker > 0) {
                    return waitFor(isrsWithOtherLiveBroker);
                }
                return isKafka(controller, others) ? Decision.REGISTER_UNMARKED : Decision.REGISTER_MARKED;
            });
        });
    }

    private Decision waitFor(long partitions) {
        if (!waiting) {
            waiting = true;
            waitingSinceMs = loop.nowMs();
            LOG.info("This broker may have lost records. It joins once it has left {} ISRs.", partitions);
        }
        if (loop.nowMs() - waitingSinceMs <= timeoutMs) {
            return Decision.WAIT;
        }
        LOG.warn("After {} ms this broker is still in {} ISRs. It joins all the same.", timeoutMs, partitions);
        return Decision.REGISTER_MARKED;
    }

    private static boolean isKafka(Optional<Znode> controller, Map<Integer, BrokerZnode> brokers) {
        return controller
                .map(claim -> brokers.get(ControllerZnode.parse(claim.data()).brokerId()))
                .filter(BrokerZnode::isKafka)
                .isPresent();
    }
}

package dev.klamm.broker;

import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.BrokerZnode;
import dev.klamm.zookeeper.Census;
import dev.klamm.zookeeper.ControllerZnode;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a broker that may have lost records joins a cluster that has Kafka brokers. A controller of Kafka's knows nothing
 * of our mark, so the broker stays away until it has been dropped from every ISR in which another could lead.
 */
final class Quarantine {
    private static final Logger LOG = LoggerFactory.getLogger(Quarantine.class);

    enum Ruling {
        WAIT,
        REGISTER_MARKED,
        /** Nobody would remove the mark until a later controller of ours, which would then doubt a sound replica. */
        REGISTER_UNMARKED
    }

    private final Loop loop;
    private final Census census;
    private final int brokerId;
    private final long patienceMs;
    private boolean waiting;
    private long waitingSinceMs;

    /** The wait is bounded, since a partition that has no leader may keep its ISR for good. */
    Quarantine(Loop loop, ZooKeeperClient zooKeeper, int brokerId, long patienceMs) {
        this.loop = loop;
        this.census = new Census(zooKeeper);
        this.brokerId = brokerId;
        this.patienceMs = patienceMs;
    }

    Future<Ruling> rule(Optional<Znode> controller) {
        return census.brokers().compose(others -> {
            others.remove(brokerId);
            if (others.values().stream().noneMatch(BrokerZnode::isKafka)) {
                return Future.succeededFuture(Ruling.REGISTER_MARKED);
            }
            return census.isrsWith(brokerId).map(isrs -> {
                long shared = isrs.values().stream()
                        .filter(isr -> isr.stream().anyMatch(others::containsKey))
                        .count();
                if (shared > 0) {
                    return waitFor(shared);
                }
                return isKafka(controller, others) ? Ruling.REGISTER_UNMARKED : Ruling.REGISTER_MARKED;
            });
        });
    }

    private Ruling waitFor(long partitions) {
        if (!waiting) {
            waiting = true;
            waitingSinceMs = loop.nowMs();
            LOG.info("This broker may have lost records. It joins once it has left {} ISRs.", partitions);
        }
        if (loop.nowMs() - waitingSinceMs <= patienceMs) {
            return Ruling.WAIT;
        }
        LOG.warn("After {} ms this broker is still in {} ISRs. It joins all the same.", patienceMs, partitions);
        return Ruling.REGISTER_MARKED;
    }

    private static boolean isKafka(Optional<Znode> controller, Map<Integer, BrokerZnode> brokers) {
        return controller
                .map(claim -> brokers.get(ControllerZnode.parse(claim.data()).brokerId()))
                .filter(BrokerZnode::isKafka)
                .isPresent();
    }
}

package dev.klamm.controller.mirror;

import dev.klamm.loop.FaultLog;
import dev.klamm.metadata.Endpoint;
import dev.klamm.zookeeper.znode.BrokerZnode;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The registration of one broker incarnation in ZooKeeper.
 *
 * @param endpoint on the inter-broker listener
 */
public record RegisteredBroker(int id, long epoch, BrokerZnode details, Endpoint endpoint) {
    private static final Logger LOG = LoggerFactory.getLogger(RegisteredBroker.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);

    /** Empty, with a warning, for a broker that the controller would have no way to reach. */
    public static Optional<RegisteredBroker> of(int id, Znode node, String interBrokerListener) {
        try {
            BrokerZnode details = BrokerZnode.parse(node.data());
            for (Endpoint endpoint : details.endpoints()) {
                if (endpoint.listener().equals(interBrokerListener)) {
                    return Optional.of(new RegisteredBroker(id, node.czxid(), details, endpoint));
                }
            }
            FAULTS.warn(
                    node.czxid(),
                    "Broker {} is left out of the cluster: it advertises no listener {}. Give all brokers the same "
                            + "inter.broker.listener.name.",
                    id,
                    interBrokerListener);
        } catch (IllegalArgumentException unreadable) {
            FAULTS.warn(
                    node.czxid(),
                    "Broker {} is left out of the cluster: {} cannot be read.",
                    id,
                    ZnodePaths.broker(id));
        }
        return Optional.empty();
    }

    public boolean isKafka() {
        return details.isKafka();
    }
}

package dev.klamm.controller;

import dev.klamm.loop.FaultLog;
import dev.klamm.metadata.Endpoint;
import dev.klamm.zookeeper.BrokerZnode;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One life of one broker in ZooKeeper.
 *
 * @param endpoint on the inter-broker listener
 */
record Registration(int id, long epoch, BrokerZnode details, Endpoint endpoint) {
    private static final Logger LOG = LoggerFactory.getLogger(Registration.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);

    /** Empty, with a warning, for a broker that the controller would have no way to reach. */
    static Optional<Registration> of(int id, Znode node, String interBrokerListener) {
        try {
            BrokerZnode details = BrokerZnode.parse(node.data());
            for (Endpoint endpoint : details.endpoints()) {
                if (endpoint.listener().equals(interBrokerListener)) {
                    return Optional.of(new Registration(id, node.czxid(), details, endpoint));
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
                    node.czxid(), "Broker {} is left out of the cluster: {} cannot be read.", id, Znodes.broker(id));
        }
        return Optional.empty();
    }

    boolean isKafka() {
        return details.isKafka();
    }
}

package dev.klamm.broker;

import dev.klamm.peer.BrokerSecrets;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.BrokerZnode;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps {@link BrokerSecrets} supplied with the tokens in the brokers' registrations. */
record BrokerTokenWatcher(ZooKeeperClient zooKeeper, BrokerSecrets secrets) {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerTokenWatcher.class);

    /** Call on the client's loop. A read that fails with its connection is repeated: the watch fires on reconnect. */
    void follow() {
        zooKeeper.watch(ZnodePaths.BROKER_IDS, this::read);
        read();
    }

    private void read() {
        zooKeeper
                .children(ZnodePaths.BROKER_IDS)
                .compose(this::readAll)
                .onFailure(cause -> LOG.debug("The brokers' registrations were not read: {}", cause.getMessage()));
    }

    private Future<?> readAll(List<String> ids) {
        return zooKeeper
                .getAll(ids.stream().map(id -> ZnodePaths.BROKER_IDS + "/" + id).toList())
                .onSuccess(nodes -> {
                    for (int i = 0; i < ids.size(); i++) {
                        String id = ids.get(i);
                        nodes.get(i).ifPresent(node -> recordToken(id, node));
                    }
                });
    }

    private void recordToken(String id, Znode registration) {
        try {
            BrokerZnode.Origin origin = BrokerZnode.parse(registration.data()).origin();
            if (origin != null) {
                secrets.onRegistered(Integer.parseInt(id), Long.parseLong(origin.incarnation(), 16));
            }
        } catch (IllegalArgumentException unreadable) {
            LOG.debug("The registration of broker {} has no token.", id);
        }
    }
}

package dev.klamm.broker;

import dev.klamm.broker.registration.MetadataCounter;
import dev.klamm.config.BrokerConfig;
import dev.klamm.log.dir.LogManager;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.OfflineReport;
import dev.klamm.peer.ControllerClient;
import dev.klamm.peer.Peers;
import dev.klamm.security.Authentication;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Context;
import io.vertx.core.Vertx;

/**
 * The services that exist before any request can be handled, on which {@link BrokerComponents} are built.
 *
 * @param context for the broker's own housekeeping, on the first of the data loops
 * @param loop the same event loop
 * @param brokerZooKeeper the ZooKeeper session, and the embedded server if there is one
 */
record BrokerServices(
        BrokerConfig config,
        BrokerIdentity identity,
        Vertx vertx,
        BrokerLoops loops,
        Context context,
        Loop loop,
        BrokerZooKeeper brokerZooKeeper,
        LogManager logs,
        MetadataCounter counter,
        Metrics metrics,
        MetadataCache metadata,
        Features features,
        Authentication authentication,
        Peers peers,
        ControllerClient controller,
        FatalErrorHandler fatalErrors) {
    int id() {
        return identity.id();
    }

    ZooKeeperClient zooKeeper(Context owner) {
        return brokerZooKeeper.session().client(owner);
    }

    /** A client that belongs to {@link #context}. */
    ZooKeeperClient newZooKeeperClient() {
        return zooKeeper(context);
    }

    /** Notifies the controller, which then asks which replicas are offline. The client must be of {@link #context}. */
    void reportOfflineReplicas(ZooKeeperClient zooKeeper) {
        loop.execute(() -> OfflineReport.send(loop, zooKeeper, identity.id()));
    }
}

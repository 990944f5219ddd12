package dev.klamm.transaction;

import dev.klamm.config.BrokerConfig;
import dev.klamm.coordinator.ContextWorkers;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.peer.ControllerClient;
import dev.klamm.peer.Peers;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives the {@link TransactionCoordinator} an event loop, real connections and a stock of producer ids. */
public final class TransactionVerticle extends VerticleBase {
    private final BrokerConfig brokerConfig;
    private final BrokerIdentity identity;
    private final Outside outside;
    private final Peers peers;
    private final ControllerClient controller;
    private Runnable unsubscribe = () -> {};
    private @Nullable TransactionCoordinator coordinator;

    public TransactionVerticle(
            BrokerConfig config, BrokerIdentity identity, Outside outside, Peers peers, ControllerClient controller) {
        this.brokerConfig = config;
        this.identity = identity;
        this.outside = outside;
        this.peers = peers;
        this.controller = controller;
    }

    @Override
    public Future<?> start() {
        var producerIds = new ProducerIds(context, controller, identity);
        unsubscribe = outside.metadata().subscribe(image -> producerIds.stockUp());
        coordinator = new TransactionCoordinator(
                brokerConfig,
                outside,
                BatchingLoop.current(),
                new ContextWorkers(context),
                endpoint -> peers.open(context, endpoint, "broker-" + identity.id() + "-transactions"),
                producerIds::next);
        return Future.succeededFuture();
    }

    /** Once it is deployed. */
    public TransactionCoordinator coordinator() {
        return Objects.requireNonNull(coordinator);
    }

    @Override
    public Future<?> stop() {
        unsubscribe.run();
        coordinator().close();
        return Future.succeededFuture();
    }
}

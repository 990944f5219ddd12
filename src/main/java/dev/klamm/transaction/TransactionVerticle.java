package dev.klamm.transaction;

import dev.klamm.config.BrokerConfig;
import dev.klamm.coordinator.VertxWorkers;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.peer.ControllerClient;
import dev.klamm.peer.Peers;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives the {@link TransactionCoordinator} an event loop, real connections and a {@link ProducerIdManager}. */
public final class TransactionVerticle extends VerticleBase {
    private final BrokerConfig brokerConfig;
    private final BrokerIdentity identity;
    private final TransactionDependencies dependencies;
    private final Peers peers;
    private final ControllerClient controller;
    private final Supplier<Future<Void>> recordBlock;
    private Runnable unsubscribe = () -> {};
    private @Nullable TransactionCoordinator coordinator;

    /** {@code recordBlock} is called on this verticle's loop, before a new block of producer ids is used. */
    public TransactionVerticle(
            BrokerConfig config,
            BrokerIdentity identity,
            TransactionDependencies dependencies,
            Peers peers,
            ControllerClient controller,
            Supplier<Future<Void>> recordBlock) {
        this.brokerConfig = config;
        this.identity = identity;
        this.dependencies = dependencies;
        this.peers = peers;
        this.controller = controller;
        this.recordBlock = recordBlock;
    }

    @Override
    public Future<?> start() {
        var producerIds = new ProducerIdManager(context, controller, identity, recordBlock);
        unsubscribe = dependencies.metadata().subscribe(image -> producerIds.prefetch());
        coordinator = new TransactionCoordinator(
                brokerConfig,
                dependencies,
                BatchingLoop.current(),
                new VertxWorkers(context),
                endpoint -> peers.open(context, endpoint, "broker-" + identity.id() + "-transactions"),
                producerIds::next);
        return Future.succeededFuture();
    }

    /** Only available after the deployment. */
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

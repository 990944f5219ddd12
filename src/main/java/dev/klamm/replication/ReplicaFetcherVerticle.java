package dev.klamm.replication;

import dev.klamm.loop.BatchingLoop;
import dev.klamm.partition.BrokerContext;
import dev.klamm.partition.Partitions;
import dev.klamm.peer.Peers;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Runs the {@link ReplicaFetcherManager} of a share of this broker's followers on an event loop. */
public final class ReplicaFetcherVerticle extends VerticleBase {
    private final BrokerContext broker;
    private final Partitions partitions;
    private final Peers peers;
    private final Predicate<TopicPartition> ownsPartition;
    private @Nullable ReplicaFetcherManager fetchers;

    public ReplicaFetcherVerticle(
            BrokerContext broker, Partitions partitions, Peers peers, Predicate<TopicPartition> ownsPartition) {
        this.broker = broker;
        this.partitions = partitions;
        this.peers = peers;
        this.ownsPartition = ownsPartition;
    }

    @Override
    public Future<?> start() {
        String clientId = "broker-" + broker.self().id() + "-fetcher";
        fetchers = new ReplicaFetcherManager(
                BatchingLoop.current(),
                broker,
                partitions,
                endpoint -> peers.open(context, endpoint, clientId),
                ownsPartition);
        broker.roles().add(fetchers);
        return Future.succeededFuture();
    }

    /** Available once the verticle is deployed. */
    public ReplicaFetcherManager fetchers() {
        return Objects.requireNonNull(fetchers);
    }

    @Override
    public Future<?> stop() {
        fetchers().close();
        return Future.succeededFuture();
    }
}

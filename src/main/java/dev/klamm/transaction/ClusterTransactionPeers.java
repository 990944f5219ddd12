package dev.klamm.transaction;

import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.partition.TxnMarker;
import dev.klamm.partition.TxnVerification;
import dev.klamm.peer.Peer;
import io.vertx.core.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/**
 * The coordinator's ways to partitions, to other coordinators and to the controller. Markers and confirmations have
 * separate lines, since a confirmation may be waiting for a marker.
 */
final class ClusterTransactionPeers implements TransactionPeers {
    /** Longer than the other broker waits for its replicas. */
    private static final long REQUEST_TIMEOUT_MS = TransactionCoordinator.COMMIT_TIMEOUT_MS + 5_000;

    private final Loop loop;
    private final TransactionDependencies dependencies;
    private final Supplier<Future<Long>> producerIds;
    private final InterBrokerSender<TxnMarker> markers;
    private final InterBrokerSender<TxnVerification> confirmations;
    private final Runnable unsubscribe;

    ClusterTransactionPeers(
            Loop loop,
            TransactionDependencies dependencies,
            String listener,
            Function<Endpoint, Peer> peers,
            Supplier<Future<Long>> producerIds) {
        this.loop = loop;
        this.dependencies = dependencies;
        this.producerIds = producerIds;
        markers = new InterBrokerSender<>(
                loop, listener, peers, new MarkerProtocol(dependencies.features(), REQUEST_TIMEOUT_MS));
        confirmations = new InterBrokerSender<>(loop, listener, peers, new VerificationProtocol(REQUEST_TIMEOUT_MS));
        unsubscribe = dependencies.metadata().subscribe(image -> loop.execute(this::onMetadata));
    }

    @Override
    public void writeMarker(TopicPartition partition, TxnMarker marker, CoordinatorWriter.Completion completion) {
        ClusterImage image = dependencies.metadata().image();
        Consumer<Errors> reply = error -> completion.onDone(whyNotWritten(partition, error), Now.on(loop));
        if (InterBrokerSender.leaderOf(partition, image) == dependencies.brokerId()) {
            dependencies
                    .localMarkers()
                    .apply(partition, marker)
                    .otherwise(Errors.UNKNOWN_SERVER_ERROR)
                    .onSuccess(error -> loop.execute(() -> reply.accept(error)));
        } else {
            markers.send(new InterBrokerSender.Parcel<>(partition, marker, partition, reply), image);
        }
    }

    @Override
    public void newProducerId(ObjLongConsumer<Now> reply) {
        producerIds
                .get()
                .otherwise(ProducerEpoch.NO_ID)
                .onSuccess(id -> loop.execute(() -> reply.accept(Now.on(loop), id)));
    }

    @Override
    public boolean isFinalized() {
        return dependencies.features().isFinalized();
    }

    void confirm(TopicPartition state, TxnVerification verification, TopicPartition partition, Consumer<Errors> reply) {
        confirmations.send(
                new InterBrokerSender.Parcel<>(state, verification, partition, reply),
                dependencies.metadata().image());
    }

    void close() {
        unsubscribe.run();
        markers.close();
        confirmations.close();
    }

    private void onMetadata() {
        markers.onMetadata(dependencies.metadata().image());
        confirmations.onMetadata(dependencies.metadata().image());
    }

    /** Only metadata that has arrived in full may say that a partition is gone, and never a broker that is starting. */
    private Errors whyNotWritten(TopicPartition partition, Errors error) {
        if (error == Errors.NONE) {
            return error;
        }
        ClusterImage image = dependencies.metadata().image();
        if (image.topic(InternalTopic.TRANSACTION_STATE) != null
                && image.partition(partition.topic(), partition.partition()) == null) {
            return Errors.UNKNOWN_TOPIC_OR_PARTITION;
        }
        return error == Errors.UNKNOWN_TOPIC_OR_PARTITION ? Errors.NOT_LEADER_OR_FOLLOWER : error;
    }
}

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
 * Sends the coordinator's requests to partition leaders, other coordinators and the controller. Markers and
 * verifications use separate connections, since a verification may be waiting for a marker.
 */
final class ClusterTransactionPeers implements TransactionPeers {
    /** Longer than the receiving broker waits for its replicas. */
    private static final long REQUEST_TIMEOUT_MS = TransactionCoordinator.COMMIT_TIMEOUT_MS + 5_000;

    private final Loop loop;
    private final TransactionDependencies dependencies;
    private final Supplier<Future<Long>> producerIds;
    private final InterBrokerSender<TxnMarker> markers;
    private final InterBrokerSender<TxnVerification> verifications;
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
        verifications = new InterBrokerSender<>(loop, listener, peers, new VerificationProtocol(REQUEST_TIMEOUT_MS));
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
            markers.send(new InterBrokerSender.Item<>(partition, marker, partition, reply), image);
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

    void verify(TopicPartition state, TxnVerification verification, TopicPartition partition, Consumer<Errors> reply) {
        verifications.send(
                new InterBrokerSender.Item<>(state, verification, partition, reply),
                dependencies.metadata().image());
    }

    void close() {
        unsubscribe.run();
        markers.close();
        verifications.close();
    }

    private void onMetadata() {
        markers.onMetadata(dependencies.metadata().image());
        verifications.onMetadata(dependencies.metadata().image());
    }

    /** Reports a partition as deleted only by this broker's complete metadata, as the leader may just be starting. */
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

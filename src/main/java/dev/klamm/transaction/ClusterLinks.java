package dev.klamm.transaction;

import dev.klamm.coordinator.Journal;
import dev.klamm.coordinator.Now;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.partition.Enlistment;
import dev.klamm.partition.Marker;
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
final class ClusterLinks implements Surroundings {
    /** Longer than the other broker waits for its replicas. */
    private static final long REQUEST_TIMEOUT_MS = TransactionCoordinator.COMMIT_TIMEOUT_MS + 5_000;

    private final Loop loop;
    private final Outside outside;
    private final Supplier<Future<Long>> producerIds;
    private final Courier<Marker> markers;
    private final Courier<Enlistment> confirmations;
    private final Runnable unsubscribe;

    ClusterLinks(
            Loop loop,
            Outside outside,
            String listener,
            Function<Endpoint, Peer> peers,
            Supplier<Future<Long>> producerIds) {
        this.loop = loop;
        this.outside = outside;
        this.producerIds = producerIds;
        markers = new Courier<>(loop, listener, peers, new MarkerProtocol(outside.features(), REQUEST_TIMEOUT_MS));
        confirmations = new Courier<>(loop, listener, peers, new ConfirmationProtocol(REQUEST_TIMEOUT_MS));
        unsubscribe = outside.metadata().subscribe(image -> loop.execute(this::onMetadata));
    }

    @Override
    public void writeMarker(TopicPartition partition, Marker marker, Journal.Completion completion) {
        ClusterImage image = outside.metadata().image();
        Consumer<Errors> reply = error -> completion.onDone(whyNotWritten(partition, error), Now.on(loop));
        if (Courier.leaderOf(partition, image) == outside.brokerId()) {
            outside.localMarkers()
                    .apply(partition, marker)
                    .otherwise(Errors.UNKNOWN_SERVER_ERROR)
                    .onSuccess(error -> loop.execute(() -> reply.accept(error)));
        } else {
            markers.send(new Courier.Parcel<>(partition, marker, partition, reply), image);
        }
    }

    @Override
    public void newProducerId(ObjLongConsumer<Now> reply) {
        producerIds.get().otherwise(Producer.NO_ID).onSuccess(id -> loop.execute(() -> reply.accept(Now.on(loop), id)));
    }

    @Override
    public boolean isFinalized() {
        return outside.features().isFinalized();
    }

    void confirm(TopicPartition state, Enlistment enlistment, TopicPartition partition, Consumer<Errors> reply) {
        confirmations.send(
                new Courier.Parcel<>(state, enlistment, partition, reply),
                outside.metadata().image());
    }

    void close() {
        unsubscribe.run();
        markers.close();
        confirmations.close();
    }

    private void onMetadata() {
        markers.onMetadata(outside.metadata().image());
        confirmations.onMetadata(outside.metadata().image());
    }

    /** Only metadata that has arrived in full may say that a partition is gone, and never a broker that is starting. */
    private Errors whyNotWritten(TopicPartition partition, Errors error) {
        if (error == Errors.NONE) {
            return error;
        }
        ClusterImage image = outside.metadata().image();
        if (image.topic(InternalTopic.TRANSACTION_STATE) != null
                && image.partition(partition.topic(), partition.partition()) == null) {
            return Errors.UNKNOWN_TOPIC_OR_PARTITION;
        }
        return error == Errors.UNKNOWN_TOPIC_OR_PARTITION ? Errors.NOT_LEADER_OR_FOLLOWER : error;
    }
}

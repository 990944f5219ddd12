package dev.klamm.api.transaction;

import dev.klamm.metadata.InternalTopic;
import dev.klamm.partition.Append;
import dev.klamm.partition.Marker;
import dev.klamm.partition.Partitions;
import dev.klamm.transaction.TransactionCoordinator;
import io.vertx.core.Future;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** Writes markers to the partitions that this broker leads, for its own coordinator and for others. */
public record LocalMarkers(Partitions partitions, OffsetMarkers offsets) {
    /** The group coordinator, which must apply a marker to its pending offsets. */
    public interface OffsetMarkers {
        Future<Errors> write(int partition, Marker marker);
    }

    /** Completes once the marker is committed, or with why it may not be. */
    public Future<Errors> write(TopicPartition partition, Marker marker) {
        if (partition.topic().equals(InternalTopic.CONSUMER_OFFSETS)) {
            return offsets.write(partition.partition(), marker);
        }
        return partitions
                .appendMarker(partition, Append.ANY_EPOCH, marker, TransactionCoordinator.COMMIT_TIMEOUT_MS)
                .map(Errors.NONE)
                .otherwise(Errors::forException);
    }
}

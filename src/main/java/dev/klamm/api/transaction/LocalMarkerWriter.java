package dev.klamm.api.transaction;

import dev.klamm.metadata.InternalTopic;
import dev.klamm.partition.AppendRequest;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.TxnMarker;
import dev.klamm.transaction.TransactionCoordinator;
import io.vertx.core.Future;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** Writes transaction markers to the partitions that this broker leads, for the local or a remote coordinator. */
public record LocalMarkerWriter(Partitions partitions, OffsetMarkers offsets) {
    /** The group coordinator, which must apply a marker to its pending offsets. */
    public interface OffsetMarkers {
        Future<Errors> write(int partition, TxnMarker marker);
    }

    /** Completes with NONE once the marker is committed. After an error, it may or may not be. */
    public Future<Errors> write(TopicPartition partition, TxnMarker marker) {
        if (partition.topic().equals(InternalTopic.CONSUMER_OFFSETS)) {
            return offsets.write(partition.partition(), marker);
        }
        return partitions
                .appendMarker(partition, AppendRequest.ANY_EPOCH, marker, TransactionCoordinator.COMMIT_TIMEOUT_MS)
                .map(Errors.NONE)
                .otherwise(Errors::forException);
    }
}

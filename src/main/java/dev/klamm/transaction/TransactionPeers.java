package dev.klamm.transaction;

import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.partition.TxnMarker;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.common.TopicPartition;

/** What a shard needs of the rest of the cluster. Each callback runs once, later, on the coordinator's loop. */
interface TransactionPeers {
    /** Makes one attempt. {@code UNKNOWN_TOPIC_OR_PARTITION} means that this broker's metadata lacks the partition. */
    void writeMarker(TopicPartition partition, TxnMarker marker, CoordinatorWriter.Completion completion);

    /** Gives -1 if the controller gave no block of ids in time. */
    void newProducerId(ObjLongConsumer<Now> reply);

    boolean isFinalized();
}

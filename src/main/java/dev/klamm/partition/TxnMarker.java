package dev.klamm.partition;

import java.nio.ByteBuffer;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * A transaction's commit or abort marker, as written to each of its partitions.
 *
 * @param bumpsEpoch whether the epoch is already that of the producer's next transaction, as in transactions v2
 */
public record TxnMarker(
        long producerId, short producerEpoch, boolean commits, int coordinatorEpoch, boolean bumpsEpoch) {
    public ByteBuffer toBatch(long wallClockMs) {
        var end = new EndTransactionMarker(
                commits ? ControlRecordType.COMMIT : ControlRecordType.ABORT, coordinatorEpoch);
        return MemoryRecords.withEndTransactionMarker(wallClockMs, producerId, producerEpoch, end)
                .buffer();
    }

    /** Whether this marker may end the transaction of that producer epoch. If not, it ends an earlier one. */
    boolean mayEnd(short epoch) {
        return bumpsEpoch ? epoch < producerEpoch : epoch <= producerEpoch;
    }
}

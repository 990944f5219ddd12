package dev.klamm.record;

import java.nio.ByteBuffer;
import org.apache.kafka.common.utils.internals.ByteUtils;
import org.jspecify.annotations.Nullable;

/** The end of a transaction: the one record of a control batch, whose key is a version and a type. */
public record TransactionMarker(boolean commits, int coordinatorEpoch) {
    private static final short ABORT = 0;
    private static final short COMMIT = 1;

    /** Null for a batch that compaction has emptied, and for any other kind of control record. */
    public static @Nullable TransactionMarker of(ByteBuffer controlBatch) {
        if (Batches.recordCount(controlBatch) == 0 || Codecs.of(controlBatch) != Codecs.NONE) {
            return null;
        }
        ByteBuffer record = Batches.body(controlBatch);
        ByteUtils.readVarint(record); // The length.
        record.get(); // The attributes.
        ByteUtils.readVarlong(record); // The timestamp.
        ByteUtils.readVarint(record); // The offset.
        int keyBytes = ByteUtils.readVarint(record);
        short type = record.getShort(record.position() + Short.BYTES);
        if (type != ABORT && type != COMMIT) {
            return null;
        }
        ByteUtils.readVarint(record.position(record.position() + keyBytes));
        return new TransactionMarker(type == COMMIT, record.getInt(record.position() + Short.BYTES));
    }
}

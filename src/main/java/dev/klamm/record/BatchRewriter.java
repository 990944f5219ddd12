package dev.klamm.record;

import dev.klamm.config.TopicConfig;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.jspecify.annotations.Nullable;

/** Reads the keys of stored batches of any format, and copies batches with fewer records, for compaction. */
public final class BatchRewriter {
    public interface KeyVisitor {
        /** The index is the record's place in its batch. */
        void visit(int index, long offset, @Nullable ByteBuffer key, boolean tombstone);
    }

    public static final long NO_HORIZON = -1;

    private BatchRewriter() {}

    /** Returns the count of records. */
    public static int forEachKey(ByteBuffer batch, KeyVisitor visitor) throws IOException {
        int count = 0;
        if (Batches.isLegacy(batch)) {
            for (Record record : parse(batch)) {
                visitor.visit(count++, record.offset(), record.key(), !record.hasValue());
            }
            return count;
        }
        try (StoredRecordReader records = new StoredRecordReader(batch)) {
            while (records.next()) {
                visitor.visit(count++, records.offset(), records.key(), records.isTombstone());
            }
        }
        return count;
    }

    /** When the batch's tombstones or marker may be removed. It is stored in the base timestamp field. */
    public static long deleteHorizonMs(ByteBuffer batch) {
        boolean isSet = !Batches.isLegacy(batch) && (Batches.attributes(batch) & Batches.DELETE_HORIZON_FLAG) != 0;
        return isSet ? Batches.baseTimestamp(batch) : NO_HORIZON;
    }

    /** A copy with some of the records, in the same format and codec. In format 2 it spans the same offsets. */
    public static ByteBuffer keeping(ByteBuffer batch, BitSet kept, long horizonMs, TopicConfig config)
            throws IOException {
        if (Batches.isLegacy(batch)) {
            return keepingLegacy(batch, kept);
        }
        long baseTimestamp = horizonMs == NO_HORIZON ? Batches.baseTimestamp(batch) : horizonMs;
        long maxTimestamp = Batches.NO_TIMESTAMP;
        ByteBufferOutputStream copy = new ByteBufferOutputStream(Batches.sizeBytes(batch));
        copy.write(batch.slice(batch.position(), Batches.HEADER_BYTES));
        Compression codec = Codecs.compression(Codecs.of(batch), config);
        try (StoredRecordReader records = new StoredRecordReader(batch);
                DataOutputStream out = new DataOutputStream(codec.wrapForOutput(copy, Batches.CURRENT_MAGIC))) {
            for (int index = 0; records.next(); index++) {
                if (kept.get(index)) {
                    records.copyTo(out, baseTimestamp);
                    maxTimestamp = Math.max(maxTimestamp, records.timestamp());
                }
            }
        }
        ByteBuffer result = copy.buffer().flip();
        Batches.refill(result, kept.cardinality(), baseTimestamp);
        Batches.amend(
                result,
                Batches.attributes(batch) | (horizonMs == NO_HORIZON ? 0 : Batches.DELETE_HORIZON_FLAG),
                Batches.hasLogAppendTime(batch) ? Batches.maxTimestamp(batch) : maxTimestamp);
        return result;
    }

    /** A copy with no records. The header still gives a replica the producer's epoch and sequence. */
    public static ByteBuffer emptied(ByteBuffer batch) {
        ByteBuffer header =
                ByteBuffer.allocate(Batches.HEADER_BYTES).put(0, batch, batch.position(), Batches.HEADER_BYTES);
        Batches.refill(header, 0, Batches.NO_TIMESTAMP);
        int attributes = Batches.attributes(batch) & ~(Batches.CODEC_MASK | Batches.DELETE_HORIZON_FLAG);
        Batches.amend(header, attributes, Batches.maxTimestamp(batch));
        return header;
    }

    /** A batch with no records and no producer, which advances a consumer's position past this offset. */
    public static ByteBuffer filler(long offset, int leaderEpoch) {
        ByteBuffer header = ByteBuffer.allocate(Batches.HEADER_BYTES);
        DefaultRecordBatch.writeEmptyHeader(
                header,
                Batches.CURRENT_MAGIC,
                RecordBatch.NO_PRODUCER_ID,
                RecordBatch.NO_PRODUCER_EPOCH,
                RecordBatch.NO_SEQUENCE,
                offset,
                offset,
                leaderEpoch,
                TimestampType.CREATE_TIME,
                Batches.NO_TIMESTAMP,
                false,
                false);
        return header.clear();
    }

    private static ByteBuffer keepingLegacy(ByteBuffer bytes, BitSet kept) {
        RecordBatch batch = parse(bytes);
        try (MemoryRecordsBuilder builder = MemoryRecords.builder(
                ByteBuffer.allocate(batch.sizeInBytes()),
                batch.magic(),
                Compression.of(batch.compressionType()).build(),
                batch.timestampType(),
                batch.baseOffset(),
                batch.timestampType() == TimestampType.LOG_APPEND_TIME ? batch.maxTimestamp() : Batches.NO_TIMESTAMP)) {
            int index = 0;
            for (Record record : batch) {
                if (kept.get(index++)) {
                    builder.append(record);
                }
            }
            return builder.build().buffer();
        }
    }

    private static RecordBatch parse(ByteBuffer batch) {
        return MemoryRecords.readableRecords(batch.duplicate())
                .batches()
                .iterator()
                .next();
    }
}

package dev.klamm.record;

import dev.klamm.config.TopicConfig;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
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
import org.apache.kafka.common.utils.internals.ByteUtils;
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
                visitor.visit(count++, records.offset, records.key, records.tombstone);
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
                    maxTimestamp = Math.max(maxTimestamp, records.timestamp);
                }
            }
        }
        ByteBuffer result = copy.buffer().flip();
        Batches.refill(result, kept.cardinality(), baseTimestamp);
        int attributes = Batches.attributes(batch) | (horizonMs == NO_HORIZON ? 0 : Batches.DELETE_HORIZON_FLAG);
        Batches.amend(result, attributes, Batches.hasLogAppendTime(batch) ? Batches.maxTimestamp(batch) : maxTimestamp);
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
        return MemoryRecords.readableRecords(batch.duplicate()).batchIterator().next();
    }

    /**
     * Iterates over the records of a stored batch of format 2, one in memory at a time. It decodes nothing past the
     * key, so a copied record keeps every byte of its key, value and headers.
     */
    private static final class StoredRecordReader implements Closeable {
        private final ByteBuffer batch;
        private final InputStream in;
        private ByteBuffer record = ByteBuffer.allocate(0);
        private int remainingRecords;
        private int offsetDeltaPosition;

        // The current record. The timestamp is the producer's, even in a LogAppendTime batch.
        long timestamp;
        long offset;
        boolean tombstone;

        /** Valid until the next call of {@link #next}. */
        @Nullable
        ByteBuffer key;

        StoredRecordReader(ByteBuffer batch) throws IOException {
            this.batch = batch;
            this.in = Codecs.decompress(batch, Integer.MAX_VALUE);
            this.remainingRecords = Batches.recordCount(batch);
        }

        /** Returns false after the last record. */
        boolean next() throws IOException {
            if (remainingRecords == 0) {
                return false;
            }
            remainingRecords--;
            int sizeBytes = ByteUtils.readVarint(in);
            if (sizeBytes > record.capacity()) {
                record = ByteBuffer.allocate(sizeBytes);
            }
            if (in.readNBytes(record.array(), 0, sizeBytes) < sizeBytes) {
                throw new EOFException("The batch at offset " + Batches.baseOffset(batch) + " ends inside a record.");
            }
            record.limit(sizeBytes).position(1);
            timestamp = Batches.baseTimestamp(batch) + ByteUtils.readVarlong(record);
            offsetDeltaPosition = record.position();
            offset = Batches.baseOffset(batch) + ByteUtils.readVarint(record);
            int keyBytes = ByteUtils.readVarint(record);
            key = keyBytes < 0 ? null : record.slice(record.position(), keyBytes);
            tombstone = ByteUtils.readVarint(record.position(record.position() + Math.max(0, keyBytes))) < 0;
            return true;
        }

        /** Writes the record for a batch with the same base offset and this base timestamp. */
        void copyTo(DataOutputStream out, long baseTimestamp) throws IOException {
            long delta = timestamp - baseTimestamp;
            int restBytes = record.limit() - offsetDeltaPosition;
            ByteUtils.writeVarint(1 + ByteUtils.sizeOfVarlong(delta) + restBytes, out);
            out.write(record.get(0));
            ByteUtils.writeVarlong(delta, out);
            out.write(record.array(), offsetDeltaPosition, restBytes);
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}

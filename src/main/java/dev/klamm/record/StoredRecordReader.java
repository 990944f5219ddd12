package dev.klamm.record;

import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.kafka.common.utils.internals.ByteUtils;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the records of a stored batch of format 2, one in memory at a time. It decodes nothing past the key, so
 * a copied record keeps every byte of its key, value and headers.
 */
final class StoredRecordReader implements Closeable {
    private final ByteBuffer batch;
    private final InputStream in;
    private ByteBuffer record = ByteBuffer.allocate(0);
    private int leftCount;
    private long timestamp;
    private int afterTimestamp;
    private long offset;
    private @Nullable ByteBuffer key;
    private boolean tombstone;

    StoredRecordReader(ByteBuffer batch) throws IOException {
        this.batch = batch;
        this.in = Codecs.decompress(batch, Integer.MAX_VALUE);
        this.leftCount = Batches.recordCount(batch);
    }

    /** Returns false after the last record. */
    boolean next() throws IOException {
        if (leftCount == 0) {
            return false;
        }
        leftCount--;
        int sizeBytes = ByteUtils.readVarint(in);
        if (sizeBytes > record.capacity()) {
            record = ByteBuffer.allocate(sizeBytes);
        }
        if (in.readNBytes(record.array(), 0, sizeBytes) < sizeBytes) {
            throw new EOFException("The batch at offset " + Batches.baseOffset(batch) + " ends inside a record.");
        }
        record.limit(sizeBytes).position(1);
        timestamp = Batches.baseTimestamp(batch) + ByteUtils.readVarlong(record);
        afterTimestamp = record.position();
        offset = Batches.baseOffset(batch) + ByteUtils.readVarint(record);
        int keyBytes = ByteUtils.readVarint(record);
        key = keyBytes < 0 ? null : record.slice(record.position(), keyBytes);
        tombstone = ByteUtils.readVarint(record.position(record.position() + Math.max(0, keyBytes))) < 0;
        return true;
    }

    long offset() {
        return offset;
    }

    /** The timestamp that the producer set, even in a LogAppendTime batch. */
    long timestamp() {
        return timestamp;
    }

    /** Valid until the next call of {@link #next}. */
    @Nullable
    ByteBuffer key() {
        return key;
    }

    boolean isTombstone() {
        return tombstone;
    }

    /** Writes the record for a batch with the same base offset and this base timestamp. */
    void copyTo(DataOutputStream out, long baseTimestamp) throws IOException {
        long delta = timestamp - baseTimestamp;
        int restBytes = record.limit() - afterTimestamp;
        ByteUtils.writeVarint(1 + ByteUtils.sizeOfVarlong(delta) + restBytes, out);
        out.write(record.get(0));
        ByteUtils.writeVarlong(delta, out);
        out.write(record.array(), afterTimestamp, restBytes);
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}

package dev.klamm.simulation;

import dev.klamm.record.Batches;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** A real record batch that holds one record. Where a client wrote it, its value is a number and its size is fixed. */
record SingleRecordBatch(ByteBuffer bytes) {
    static final int SIZE_BYTES = recordsOf(0).sizeInBytes();

    private static final int LEADER_EPOCH_POSITION = 12;
    private static final int CHECKED_FROM = 21;
    private static final int LAST_OFFSET_DELTA_POSITION = 23;
    /** Only the count of headers follows the value. */
    private static final int VALUE_POSITION = SIZE_BYTES - Long.BYTES - 1;

    static MemoryRecords recordsOf(long value) {
        return MemoryRecords.withRecords(Compression.NONE, recordOf(value));
    }

    static SimpleRecord recordOf(long value) {
        return new SimpleRecord(
                0, ByteBuffer.allocate(Long.BYTES).putLong(value).array());
    }

    static SingleRecordBatch copyOf(ByteBuffer batch) {
        int sizeBytes = Batches.sizeBytes(batch);
        return new SingleRecordBatch(ByteBuffer.allocate(sizeBytes).put(0, batch, batch.position(), sizeBytes));
    }

    static List<SingleRecordBatch> allIn(ByteBuffer batches) {
        return IntStream.range(0, batches.remaining() / SIZE_BYTES)
                .mapToObj(i -> new SingleRecordBatch(batches.slice(batches.position() + i * SIZE_BYTES, SIZE_BYTES)))
                .toList();
    }

    void place(long offset, int leaderEpoch) {
        bytes.putLong(0, offset).putInt(LEADER_EPOCH_POSITION, leaderEpoch);
    }

    /** A coordinator's batch may have several records. They share an offset here, so that an index stays an offset. */
    void takeOneOffset() {
        if (bytes.getInt(LAST_OFFSET_DELTA_POSITION) != 0) {
            var checksum = new CRC32C();
            bytes.putInt(LAST_OFFSET_DELTA_POSITION, 0);
            checksum.update(bytes.slice(CHECKED_FROM, bytes.capacity() - CHECKED_FROM));
            bytes.putInt(CHECKED_FROM - Integer.BYTES, (int) checksum.getValue());
        }
    }

    long offset() {
        return bytes.getLong(0);
    }

    int leaderEpoch() {
        return bytes.getInt(LEADER_EPOCH_POSITION);
    }

    /** Whether it has the same record or marker, whatever its leader epoch and its producer. */
    boolean hasContentOf(SingleRecordBatch other) {
        return Batches.attributes(bytes) == Batches.attributes(other.bytes) && body().equals(other.body());
    }

    boolean isMarker() {
        return Batches.isControl(bytes);
    }

    private ByteBuffer body() {
        return bytes.slice(Batches.HEADER_BYTES, bytes.capacity() - Batches.HEADER_BYTES);
    }

    long value() {
        return bytes.getLong(VALUE_POSITION);
    }
}

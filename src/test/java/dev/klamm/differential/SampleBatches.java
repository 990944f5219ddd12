package dev.klamm.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** The records of Produce requests, valid and corrupt. */
final class SampleBatches {
    /** Long ago, so that the normalizer does not take a script's timestamp for the current time. */
    static final long TIME = 1_600_000_000_000L;

    static final int CRC_AT = 17;
    static final int ATTRIBUTES_AT = 21;
    static final int LAST_OFFSET_DELTA_AT = 23;
    static final int MAX_TIMESTAMP_AT = 35;
    static final int COUNT_AT = 57;

    private SampleBatches() {}

    /** The newest format that a version of Produce may carry. */
    static int formatOf(int produceVersion) {
        return produceVersion >= 3 ? 2 : produceVersion / 2;
    }

    static SimpleRecord record(long time, String key, String value) {
        return new SimpleRecord(
                time, key == null ? null : key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
    }

    static SimpleRecord withHeader(long time) {
        return new SimpleRecord(
                time, new byte[1], new byte[1], new Header[] {new RecordHeader("trace", new byte[] {7})});
    }

    static SimpleRecord[] some(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> record(TIME + i, "key" + i, "value" + i))
                .toArray(SimpleRecord[]::new);
    }

    static byte[] of(int format, String codec, SimpleRecord... records) {
        return bytes(
                MemoryRecords.withRecords((byte) format, Compression.of(codec).build(), records));
    }

    static byte[] idempotent(long producerId, long epoch, int sequence, int count) {
        return bytes(MemoryRecords.withIdempotentRecords(
                Compression.NONE, producerId, (short) epoch, sequence, some(count)));
    }

    static byte[] transactional(long producerId, long epoch, int sequence, int count) {
        return bytes(MemoryRecords.withTransactionalRecords(
                Compression.NONE, producerId, (short) epoch, sequence, some(count)));
    }

    /** A batch of three records that was changed before its checksum was taken. */
    static byte[] edited(String codec, Consumer<ByteBuffer> edit) {
        ByteBuffer batch = ByteBuffer.wrap(of(2, codec, some(3)));
        edit.accept(batch);
        var crc = new CRC32C();
        crc.update(batch.array(), ATTRIBUTES_AT, batch.capacity() - ATTRIBUTES_AT);
        return batch.putInt(CRC_AT, (int) crc.getValue()).array();
    }

    static byte[] joined(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    private static byte[] bytes(MemoryRecords records) {
        var bytes = new byte[records.sizeInBytes()];
        records.buffer().get(bytes);
        return bytes;
    }
}

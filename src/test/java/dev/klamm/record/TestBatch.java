package dev.klamm.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.jspecify.annotations.Nullable;

/** Builds a batch with Kafka's client library. */
public final class TestBatch {
    public static final long T0 = 1_700_000_000_000L;

    private final List<SimpleRecord> records = new ArrayList<>();
    private byte magic = 2;
    private long baseOffset;
    private CompressionType codec = CompressionType.NONE;
    private long producerId = -1;
    private short producerEpoch = -1;
    private int sequence = -1;
    private boolean transactional;
    private long timestamp = T0;

    /** Records written as "key=value", or as "key" alone for a tombstone. */
    public static TestBatch of(String... records) {
        return new TestBatch().and(records);
    }

    public static ByteBuffer marker(long producerId, int producerEpoch, boolean commits, int coordinatorEpoch) {
        var marker = new EndTransactionMarker(
                commits ? ControlRecordType.COMMIT : ControlRecordType.ABORT, coordinatorEpoch);
        return MemoryRecords.withEndTransactionMarker(T0, producerId, (short) producerEpoch, marker)
                .buffer();
    }

    public TestBatch and(String... texts) {
        for (String text : texts) {
            String[] parts = text.split("=", 2);
            record(parts[0], parts.length == 2 ? parts[1] : null);
        }
        return this;
    }

    public TestBatch record(@Nullable String key, @Nullable String value) {
        Header[] headers = magic < 2 ? new Header[0] : new Header[] {new RecordHeader("of", bytes(key))};
        records.add(new SimpleRecord(timestamp, bytes(key), bytes(value), headers));
        return this;
    }

    /** For the records that follow. */
    public TestBatch at(long timestampMs) {
        timestamp = timestampMs;
        return this;
    }

    /** An old format, for the records that follow. Their offsets cannot be set later. */
    public TestBatch legacy(int format, long firstOffset) {
        magic = (byte) format;
        baseOffset = firstOffset;
        return this;
    }

    public TestBatch codec(CompressionType type) {
        codec = type;
        return this;
    }

    public TestBatch from(long id, int epoch, int firstSequence) {
        producerId = id;
        producerEpoch = (short) epoch;
        sequence = firstSequence;
        return this;
    }

    public TestBatch transactional() {
        transactional = true;
        return this;
    }

    public ByteBuffer build() {
        return MemoryRecords.withRecords(
                        magic,
                        baseOffset,
                        Compression.of(codec).build(),
                        TimestampType.CREATE_TIME,
                        producerId,
                        producerEpoch,
                        sequence,
                        -1,
                        transactional,
                        records.toArray(SimpleRecord[]::new))
                .buffer()
                .slice();
    }

    private static byte @Nullable [] bytes(@Nullable String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }
}

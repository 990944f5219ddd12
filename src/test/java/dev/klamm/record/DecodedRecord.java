package dev.klamm.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jspecify.annotations.Nullable;

/** A record as Kafka's client library decodes it. */
public record DecodedRecord(
        long offset, @Nullable String key, @Nullable String value, long timestamp, String headers) {
    /** None for a control batch. */
    public static List<DecodedRecord> in(RecordBatch batch) {
        batch.ensureValid();
        List<DecodedRecord> all = new ArrayList<>();
        for (Record record : batch.isControlBatch() ? List.<Record>of() : batch) {
            all.add(new DecodedRecord(
                    record.offset(),
                    text(record.key()),
                    text(record.value()),
                    record.timestamp(),
                    Arrays.toString(record.headers())));
        }
        return all;
    }

    public static List<RecordBatch> batchesIn(ByteBuffer bytes) {
        List<RecordBatch> batches = new ArrayList<>();
        MemoryRecords.readableRecords(bytes.duplicate()).batches().forEach(batches::add);
        return batches;
    }

    /** Each as "offset:key=value", or "offset:key" for a tombstone. */
    public static List<String> brief(List<DecodedRecord> records) {
        return records.stream()
                .map(decoded -> decoded.offset + ":" + decoded.key + (decoded.value == null ? "" : "=" + decoded.value))
                .toList();
    }

    private static @Nullable String text(@Nullable ByteBuffer bytes) {
        return bytes == null ? null : UTF_8.decode(bytes).toString();
    }
}

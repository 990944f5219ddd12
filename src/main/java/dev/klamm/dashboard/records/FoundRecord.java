package dev.klamm.dashboard.records;

import dev.klamm.dashboard.records.TransactionOutcomes.Outcome;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * A record that a scan found, before it is known whether it will be shown.
 *
 * @param index how many records the scan had looked at before this one, counted from the oldest
 */
record FoundRecord(
        int partition, RecordBatch batch, @Nullable Outcome outcome, Record record, int index) {
    private static final int MAX_HEADERS = 100;

    record ShownHeader(String key, @Nullable Payload value) {}

    record Shown(
            int partition,
            String offset,
            @Nullable Long timestampMs,
            String timestampType,
            @Nullable Payload key,
            @Nullable Payload value,
            List<ShownHeader> headers,
            String compression,
            boolean transactional,
            @Nullable Outcome outcome) {}

    /** The headers share one size limit, so that many headers cannot make the response large. */
    Shown show(int maxBytes) {
        Header[] headers = record.headers();
        int headerBytes = maxBytes / Math.max(1, Math.min(MAX_HEADERS, headers.length) / 4);
        return new Shown(
                partition,
                Long.toString(record.offset()),
                record.timestamp() < 0 ? null : record.timestamp(),
                batch.timestampType().toString(),
                record.hasKey() ? Payload.of(record.key(), maxBytes) : null,
                record.hasValue() ? Payload.of(record.value(), maxBytes) : null,
                Arrays.stream(headers)
                        .limit(MAX_HEADERS)
                        .map(header -> new ShownHeader(
                                header.key().substring(0, Math.min(header.key().length(), headerBytes)),
                                header.value() == null
                                        ? null
                                        : Payload.of(ByteBuffer.wrap(header.value()), headerBytes)))
                        .toList(),
                batch.compressionType().name,
                batch.isTransactional(),
                outcome);
    }
}

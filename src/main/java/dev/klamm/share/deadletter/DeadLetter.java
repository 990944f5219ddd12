package dev.klamm.share.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.jspecify.annotations.Nullable;

/**
 * One record for a dead-letter topic. As in Kafka, its headers say where it came from, and the source's own are left out.
 *
 * @param offset in the source
 * @param hops how many dead-letter topics the record will have been in
 */
record DeadLetter(
        long offset, @Nullable ByteBuffer key, @Nullable ByteBuffer value, int hops) {
    /** Groups may read dead-letter topics and have such topics themselves. This ends a record's way around a cycle of them. */
    static final int MAX_HOPS = 8;

    private static final String HEADER_PREFIX = "__dlq.errors.";
    /** Kafka lacks this header, so it is left out for the first hop. */
    private static final String HOPS_HEADER = HEADER_PREFIX + "hops";

    /** The hops of a record that is in a dead-letter topic. A producer may have written anything into its headers. */
    static int hopsOf(Record record) {
        for (Header header : record.headers()) {
            byte[] digits = header.value();
            if (header.key().equals(HOPS_HEADER) && digits != null && digits.length == 1) {
                return Math.max(1, Character.digit(digits[0], 10));
            }
        }
        return 1;
    }

    /** One uncompressed batch. */
    static byte[] batchOf(List<DeadLetter> letters, DeadLetters context, long nowMs) {
        SimpleRecord[] records = letters.stream()
                .map(letter -> new SimpleRecord(nowMs, letter.key, letter.value, letter.headers(context)))
                .toArray(SimpleRecord[]::new);
        ByteBuffer batch = MemoryRecords.withRecords(Compression.NONE, records).buffer();
        var bytes = new byte[batch.remaining()];
        batch.get(bytes);
        return bytes;
    }

    int contentBytes() {
        return (key == null ? 0 : key.remaining()) + (value == null ? 0 : value.remaining());
    }

    DeadLetter withoutContent() {
        return new DeadLetter(offset, null, null, hops);
    }

    private Header[] headers(DeadLetters context) {
        List<Header> headers = new ArrayList<>(List.of(
                header("topic", context.source().topic()),
                header("partition", context.source().partition()),
                header("offset", offset),
                header("group", context.groupId()),
                header("delivery.count", context.deliveryCount()),
                header(
                        "message",
                        context.rejected()
                                ? "Offset rejected by client."
                                : "Offset delivery count exceeded the threshold.")));
        if (hops > 1) {
            headers.add(header("hops", hops));
        }
        return headers.toArray(Header[]::new);
    }

    private static Header header(String name, Object value) {
        return new RecordHeader(HEADER_PREFIX + name, value.toString().getBytes(UTF_8));
    }
}

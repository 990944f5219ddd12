package dev.klamm.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.record.internal.Record.EMPTY_HEADERS;

import dev.klamm.protocol.codec.HeapWriter;
import dev.klamm.protocol.codec.RecordCodec;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** One record of an internal topic. A null value deletes the key. */
@SuppressWarnings("ArrayRecordComponent") // Only ever written, never compared.
public record CoordinatorRecord(byte[] key, byte @Nullable [] value, Header[] headers) {
    public CoordinatorRecord(byte[] key, byte @Nullable [] value) {
        this(key, value, EMPTY_HEADERS);
    }

    /** A key or value: two bytes with the key's type or the value's version, then the message in that version. */
    public static <M extends Record> byte[] encode(RecordCodec<M> codec, M message, short version) {
        var out = new HeapWriter();
        out.writeShort(version);
        codec.write(message, out, version);
        return out.toBytes();
    }

    /** Whether the text fits a record's string field. A client's malformed UTF-8 grows when it is encoded again. */
    public static boolean fits(String text) {
        return text.length() <= Short.MAX_VALUE / 3 || text.getBytes(UTF_8).length <= Short.MAX_VALUE;
    }
}

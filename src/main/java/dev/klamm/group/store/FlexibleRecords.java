package dev.klamm.group.store;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.protocol.codec.HeapWriter;
import dev.klamm.protocol.codec.RecordCodec;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Records as Kafka 4 has them for groups: a key is its type and plain fields, and a value is version 0 with tagged fields. */
public final class FlexibleRecords {
    private FlexibleRecords() {}

    /** A null value makes a tombstone. */
    public static CoordinatorRecord record(short type, Record key, @Nullable Record value) {
        return new CoordinatorRecord(
                encode(type, key, RecordCodec.NEVER_FLEXIBLE), value == null ? null : encode((short) 0, value, 0));
    }

    /** Reads what follows a key's type. */
    public static <K extends Record> K readKey(Class<K> type, ByteBuffer key) {
        return new RecordCodec<>(type, RecordCodec.NEVER_FLEXIBLE).read(key, (short) 0);
    }

    /** Applies a record to a table of each key's last value. The key's type has been read already. */
    public static <K extends Record, V extends Record> void putOrRemove(
            Map<K, V> table, Class<K> keyType, ByteBuffer key, Class<V> valueType, @Nullable ByteBuffer value) {
        putOrRemove(table, keyType, key, valueType, value, Function.identity());
    }

    /** Converts here, since the loader skips a record that throws. A throw at the end of the replay fails the load. */
    public static <K extends Record, V extends Record, T> void putOrRemove(
            Map<K, T> table,
            Class<K> keyType,
            ByteBuffer key,
            Class<V> valueType,
            @Nullable ByteBuffer value,
            Function<V, T> convert) {
        K parsed = readKey(keyType, key);
        if (value == null) {
            table.remove(parsed);
        } else {
            table.put(parsed, convert.apply(readValue(valueType, value)));
        }
    }

    public static <V extends Record> V readValue(Class<V> type, ByteBuffer value) {
        return new RecordCodec<>(type, 0).read(value, value.getShort());
    }

    @SuppressWarnings("unchecked") // The class of an M is that of M, as records are final.
    private static <M extends Record> byte[] encode(short prefix, M message, int firstFlexibleVersion) {
        var out = new HeapWriter();
        out.writeShort(prefix);
        new RecordCodec<>((Class<M>) message.getClass(), firstFlexibleVersion).write(message, out, (short) 0);
        return out.toBytes();
    }
}

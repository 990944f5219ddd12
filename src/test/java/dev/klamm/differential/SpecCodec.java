package dev.klamm.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.differential.MessageSpec.Field;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Writes and reads one version of a message by Kafka's specification alone. It shares nothing with the broker's codecs,
 * so a layout that Klamm has wrong cannot cancel itself out. Fields that the version lacks are left out when writing.
 *
 * @param texts applied to each string that is written
 */
record SpecCodec(MessageSpec spec, int version, UnaryOperator<String> texts) {
    static final UUID NO_ID = new UUID(0, 0);

    boolean isFlexible() {
        return spec.flexible().has(version);
    }

    void write(Map<?, ?> message, DataOutputStream out) throws IOException {
        writeStruct(spec.fields(), message, out);
    }

    Map<String, Object> read(ByteBuffer in) {
        Map<String, Object> message = readStruct(spec.fields(), in);
        if (in.hasRemaining()) {
            throw new IllegalStateException(in.remaining() + " bytes follow " + spec.name() + " v" + version);
        }
        return message;
    }

    private List<Field> untagged(List<Field> fields) {
        return fields.stream()
                .filter(field -> field.versions().has(version) && field.tag() == null)
                .toList();
    }

    private void writeStruct(List<Field> fields, Map<?, ?> struct, DataOutputStream out) throws IOException {
        for (Field field : untagged(fields)) {
            write(
                    field,
                    field.type(),
                    struct.containsKey(field.name()) ? struct.get(field.name()) : defaultOf(field),
                    out);
        }
        if (isFlexible()) {
            out.write(0);
        }
    }

    private static Object defaultOf(Field field) {
        String text = field.byDefault();
        return text.equals("null")
                ? null
                : switch (field.type()) {
                    case "string", "bytes" -> text;
                    case "bool" -> Boolean.valueOf(text);
                    case "uuid" -> NO_ID;
                    case "records" -> null;
                    default -> field.type().startsWith("[]") ? List.of() : text.isEmpty() ? 0L : Long.decode(text);
                };
    }

    private void write(Field field, String type, Object value, DataOutputStream out) throws IOException {
        switch (type) {
            case "bool" -> out.writeBoolean((Boolean) value);
            case "int8" -> out.writeByte(((Number) value).intValue());
            case "int16", "uint16" -> out.writeShort(((Number) value).intValue());
            case "int32" -> out.writeInt(((Number) value).intValue());
            case "int64" -> out.writeLong(((Number) value).longValue());
            case "float64" -> out.writeDouble(((Number) value).doubleValue());
            case "uuid" -> {
                out.writeLong(((UUID) value).getMostSignificantBits());
                out.writeLong(((UUID) value).getLeastSignificantBits());
            }
            case "string", "bytes", "records" -> {
                byte[] bytes = value instanceof String text ? texts.apply(text).getBytes(UTF_8) : (byte[]) value;
                writeLength(field, type, bytes == null ? -1 : bytes.length, out);
                out.write(bytes == null ? new byte[0] : bytes);
            }
            default -> writeCompound(field, type, value, out);
        }
    }

    private void writeCompound(Field field, String type, Object value, DataOutputStream out) throws IOException {
        if (type.startsWith("[]")) {
            writeLength(field, type, value == null ? -1 : ((List<?>) value).size(), out);
            for (Object element : value == null ? List.of() : (List<?>) value) {
                write(field, type.substring(2), element, out);
            }
            return;
        }
        if (isNullableStruct(field)) {
            out.writeByte(value == null ? -1 : 1);
        }
        if (value != null) {
            writeStruct(field.members(), (Map<?, ?>) value, out);
        }
    }

    private void writeLength(Field field, String type, int length, DataOutputStream out) throws IOException {
        if (field.flexible().has(version)) {
            int rest = length + 1;
            for (; rest > 0x7f; rest >>>= 7) {
                out.write((rest & 0x7f) | 0x80);
            }
            out.write(rest);
        } else if (type.equals("string")) {
            out.writeShort(length);
        } else {
            out.writeInt(length);
        }
    }

    private Map<String, Object> readStruct(List<Field> fields, ByteBuffer in) {
        Map<String, Object> struct = new LinkedHashMap<>();
        untagged(fields).forEach(field -> struct.put(field.name(), read(field, field.type(), in)));
        for (int count = isFlexible() ? readVarint(in) : 0; count > 0; count--) {
            Integer tag = readVarint(in);
            ByteBuffer content = ByteBuffer.wrap(take(in, readVarint(in)));
            fields.stream()
                    .filter(field -> tag.equals(field.tag()))
                    .findFirst()
                    .ifPresentOrElse(
                            field -> struct.put(field.name(), read(field, field.type(), content)),
                            () -> struct.put("Tag" + tag, content.array()));
        }
        return struct;
    }

    private Object read(Field field, String type, ByteBuffer in) {
        return switch (type) {
            case "bool" -> in.get() != 0;
            case "int8" -> (long) in.get();
            case "int16" -> (long) in.getShort();
            case "uint16" -> (long) in.getChar();
            case "int32" -> (long) in.getInt();
            case "int64" -> in.getLong();
            case "float64" -> in.getDouble();
            case "uuid" -> new UUID(in.getLong(), in.getLong());
            default -> {
                if (type.startsWith("[]") || field.members().isEmpty()) {
                    yield readSized(field, type, in);
                }
                yield isNullableStruct(field) && in.get() < 0 ? null : readStruct(field.members(), in);
            }
        };
    }

    private Object readSized(Field field, String type, ByteBuffer in) {
        int length = field.flexible().has(version)
                ? readVarint(in) - 1
                : type.equals("string") ? in.getShort() : in.getInt();
        if (length < 0) {
            if (!field.nullable().has(version)) {
                throw new IllegalStateException(field.name() + " is null in " + spec.name() + " v" + version);
            }
            return null;
        }
        return switch (type) {
            case "string" -> new String(take(in, length), UTF_8);
            case "bytes" -> take(in, length);
            case "records" -> MemoryRecords.readableRecords(ByteBuffer.wrap(take(in, length)));
            default -> {
                List<Object> elements = new ArrayList<>();
                while (elements.size() < length) {
                    elements.add(read(field, type.substring(2), in));
                }
                yield elements;
            }
        };
    }

    private boolean isNullableStruct(Field field) {
        return !field.type().startsWith("[]") && field.nullable().has(version);
    }

    private static int readVarint(ByteBuffer in) {
        byte low = in.get();
        return low >= 0 ? low : (low & 0x7f) | (readVarint(in) << 7);
    }

    private static byte[] take(ByteBuffer in, int length) {
        var bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}

package dev.klamm.protocol.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;
import org.apache.kafka.common.protocol.types.SchemaException;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.jspecify.annotations.Nullable;

/**
 * How one Java type goes on the wire: boolean, byte, short, int, long, {@code Uuid}, {@code String}, {@code byte[]},
 * {@code BaseRecords}, records, and lists of these. Strings, byte arrays and lists may be {@code @Nullable}.
 */
public record WireType(
        Reader reader, Writer writer, @Nullable Object empty) {
    record Dialect(short version, boolean flexible) {}

    interface Reader {
        @Nullable
        Object read(Readable in, Dialect dialect);
    }

    interface Writer {
        void write(@Nullable Object value, Writable out, Dialect dialect);
    }

    /** The kinds of value that have a length prefix. */
    private enum Sized {
        STRING,
        BYTES,
        LIST
    }

    private enum Scalar implements Reader, Writer {
        BOOLEAN(false),
        INT8((byte) 0),
        INT16((short) 0),
        INT32(0),
        INT64(0L),
        UUID(Uuid.ZERO_UUID);

        @SuppressWarnings("ImmutableEnumChecker") // All the zero values are immutable.
        private final Object zero;

        Scalar(Object zero) {
            this.zero = zero;
        }

        @Override
        public Object read(Readable in, Dialect dialect) {
            return switch (this) {
                case BOOLEAN -> in.readByte() != 0;
                case INT8 -> in.readByte();
                case INT16 -> in.readShort();
                case INT32 -> in.readInt();
                case INT64 -> in.readLong();
                case UUID -> in.readUuid();
            };
        }

        @Override
        public void write(@Nullable Object nullable, Writable out, Dialect dialect) {
            Object value = requireNonNull(nullable);
            switch (this) {
                case BOOLEAN -> out.writeByte((byte) ((Boolean) value ? 1 : 0));
                case INT8 -> out.writeByte((Byte) value);
                case INT16 -> out.writeShort((Short) value);
                case INT32 -> out.writeInt((Integer) value);
                case INT64 -> out.writeLong((Long) value);
                case UUID -> out.writeUuid((Uuid) value);
            }
        }

        WireType type() {
            return new WireType(this, this, zero);
        }
    }

    static WireType of(AnnotatedType declared) {
        boolean nullable = declared.isAnnotationPresent(Nullable.class);
        if (declared instanceof AnnotatedParameterizedType list) {
            return listOf(of(list.getAnnotatedActualTypeArguments()[0]), nullable);
        }
        Class<?> type = (Class<?>) declared.getType();
        return switch (type.getSimpleName()) {
            case "boolean" -> Scalar.BOOLEAN.type();
            case "byte" -> Scalar.INT8.type();
            case "short" -> Scalar.INT16.type();
            case "int", "Integer" -> Scalar.INT32.type();
            case "long", "Long" -> Scalar.INT64.type();
            case "Uuid" -> Scalar.UUID.type();
            case "String" -> string(nullable);
            case "BaseRecords" -> recordSet();
            case "byte[]" -> bytes(nullable);
            default -> RecordCodec.structOf(type);
        };
    }

    /** The value that an absent field reads as, given the {@link Field#absent} of its declaration. */
    @Nullable
    Object absent(long number) {
        if (!(reader instanceof Scalar scalar)) {
            return empty;
        }
        return switch (scalar) {
            case BOOLEAN -> number != 0;
            case INT8 -> (byte) number;
            case INT16 -> (short) number;
            case INT32 -> (int) number;
            case INT64 -> number;
            case UUID -> empty;
        };
    }

    /** Every element takes at least a byte, so a false length is caught before anything is allocated for it. */
    public static int checkedLength(int length, Readable in) {
        if (length < 0 || length > in.remaining()) {
            throw new SchemaException("A length of " + length + " does not fit in " + in.remaining() + " bytes");
        }
        return length;
    }

    private static WireType string(boolean nullable) {
        return new WireType(
                (in, dialect) -> {
                    int length = readLength(Sized.STRING, nullable, in, dialect);
                    return length < 0 ? null : in.readString(length);
                },
                (value, out, dialect) ->
                        writeBytes(Sized.STRING, value == null ? null : ((String) value).getBytes(UTF_8), out, dialect),
                nullable ? null : "");
    }

    private static WireType bytes(boolean nullable) {
        return new WireType(
                (in, dialect) -> {
                    int length = readLength(Sized.BYTES, nullable, in, dialect);
                    return length < 0 ? null : in.readArray(length);
                },
                (value, out, dialect) -> writeBytes(Sized.BYTES, (byte[]) value, out, dialect),
                nullable ? null : new byte[0]);
    }

    /** Records are not copied on reading: they share the memory of the input. */
    private static WireType recordSet() {
        return new WireType(
                (in, dialect) -> in.readRecords(readLength(Sized.BYTES, true, in, dialect)),
                (value, out, dialect) -> {
                    BaseRecords records = (BaseRecords) value;
                    writeLength(Sized.BYTES, records == null ? -1 : records.sizeInBytes(), out, dialect);
                    if (records != null) {
                        out.writeRecords(records);
                    }
                },
                null);
    }

    private static WireType listOf(WireType element, boolean nullable) {
        return new WireType(
                (in, dialect) -> {
                    int length = readLength(Sized.LIST, nullable, in, dialect);
                    if (length < 0) {
                        return null;
                    }
                    var elements = new ArrayList<Object>();
                    for (int i = 0; i < length; i++) {
                        elements.add(element.reader.read(in, dialect));
                    }
                    return List.copyOf(elements);
                },
                (value, out, dialect) -> {
                    List<?> elements = (List<?>) value;
                    writeLength(Sized.LIST, elements == null ? -1 : elements.size(), out, dialect);
                    if (elements != null) {
                        elements.forEach(each -> element.writer.write(each, out, dialect));
                    }
                },
                nullable ? null : List.of());
    }

    private static int readLength(Sized kind, boolean nullable, Readable in, Dialect dialect) {
        int length;
        if (dialect.flexible) {
            length = in.readUnsignedVarint() - 1;
        } else {
            length = kind == Sized.STRING ? in.readShort() : in.readInt();
        }
        return nullable && length == -1 ? length : checkedLength(length, in);
    }

    private static void writeBytes(Sized kind, byte @Nullable [] bytes, Writable out, Dialect dialect) {
        writeLength(kind, bytes == null ? -1 : bytes.length, out, dialect);
        if (bytes != null) {
            out.writeByteArray(bytes);
        }
    }

    private static void writeLength(Sized kind, int length, Writable out, Dialect dialect) {
        if (kind == Sized.STRING && length > Short.MAX_VALUE) {
            throw new SchemaException("A string of " + length + " bytes is over the limit of " + Short.MAX_VALUE);
        } else if (dialect.flexible) {
            out.writeUnsignedVarint(length + 1);
        } else if (kind == Sized.STRING) {
            out.writeShort((short) length);
        } else {
            out.writeInt(length);
        }
    }
}

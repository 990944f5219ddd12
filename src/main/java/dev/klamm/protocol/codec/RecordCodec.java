package dev.klamm.protocol.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;
import org.apache.kafka.common.protocol.types.SchemaException;
import org.jspecify.annotations.Nullable;

/**
 * The codec for messages that kafka-clients lacks. A Java record is the schema: its components are the fields, in wire
 * order, and {@link Field} gives their versions. {@link WireType} lists the types that they may have.
 * From {@code firstFlexibleVersion} on, lengths are varints and every struct ends with tagged fields.
 */
public record RecordCodec<M extends Record>(Class<M> type, int firstFlexibleVersion) implements MessageCodec<M> {
    public static final int NEVER_FLEXIBLE = Short.MAX_VALUE;

    private static final ClassValue<Layout> LAYOUTS = new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            return new Layout(type);
        }
    };

    @Override
    public M read(Readable in, short version) {
        return type.cast(LAYOUTS.get(type).read(in, dialect(version)));
    }

    @Override
    public void write(M message, Writable out, short version) {
        LAYOUTS.get(type).write(message, out, dialect(version));
    }

    private WireType.Dialect dialect(short version) {
        return new WireType.Dialect(version, version >= firstFlexibleVersion);
    }

    static WireType structOf(Class<?> type) {
        Layout layout = LAYOUTS.get(type);
        return new WireType(layout::read, layout::write, null);
    }

    private record Slot(
            int index,
            Method accessor,
            WireType type,
            int since,
            int until,
            int tag,
            @Nullable Object absent) {
        static Slot of(int index, RecordComponent component) {
            WireType type = WireType.of(component.getAnnotatedType());
            Method accessor = component.getAccessor();
            accessor.setAccessible(true);
            Field field = component.getAnnotation(Field.class);
            if (field == null) {
                return new Slot(index, accessor, type, 0, Short.MAX_VALUE, -1, type.empty());
            }
            return new Slot(
                    index, accessor, type, field.since(), field.until(), field.tag(), type.absent(field.absent()));
        }

        boolean isIn(WireType.Dialect dialect) {
            return since <= dialect.version() && dialect.version() <= until;
        }

        @Nullable
        Object valueIn(Object struct) {
            try {
                return accessor.invoke(struct);
            } catch (ReflectiveOperationException e) {
                throw new SchemaException("Cannot read " + accessor, e);
            }
        }
    }

    private static final class Layout {
        private final Constructor<?> constructor;
        private final List<Slot> fixed;
        private final List<Slot> tagged;
        private final @Nullable Object[] absentValues;

        Layout(Class<?> type) {
            RecordComponent[] components = type.getRecordComponents();
            var slots = new Slot[components.length];
            Arrays.setAll(slots, i -> Slot.of(i, components[i]));
            fixed = Arrays.stream(slots).filter(slot -> slot.tag < 0).toList();
            tagged = Arrays.stream(slots).filter(slot -> slot.tag >= 0).toList();
            absentValues = Arrays.stream(slots).map(Slot::absent).toArray();
            try {
                constructor = type.getDeclaredConstructor(
                        Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
            } catch (NoSuchMethodException e) {
                throw new IllegalArgumentException(type + " has no canonical constructor", e);
            }
            constructor.setAccessible(true);
        }

        Object read(Readable in, WireType.Dialect dialect) {
            @Nullable Object[] values = absentValues.clone();
            for (Slot slot : fixed) {
                if (slot.isIn(dialect)) {
                    values[slot.index] = slot.type.reader().read(in, dialect);
                }
            }
            for (int left = dialect.flexible() ? in.readUnsignedVarint() : 0; left > 0; left--) {
                readTagged(in, dialect, values);
            }
            try {
                return constructor.newInstance(values);
            } catch (ReflectiveOperationException e) {
                throw new SchemaException("Cannot build " + constructor.getName(), e);
            }
        }

        private void readTagged(Readable in, WireType.Dialect dialect, @Nullable Object[] values) {
            int tag = in.readUnsignedVarint();
            int sizeBytes = WireType.checkedLength(in.readUnsignedVarint(), in);
            for (Slot slot : tagged) {
                if (slot.tag == tag && slot.isIn(dialect)) {
                    values[slot.index] = slot.type.reader().read(in, dialect);
                    return;
                }
            }
            in.readByteBuffer(sizeBytes);
        }

        void write(@Nullable Object struct, Writable out, WireType.Dialect dialect) {
            Objects.requireNonNull(struct, "A struct cannot be null");
            for (Slot slot : fixed) {
                if (slot.isIn(dialect)) {
                    slot.type.writer().write(slot.valueIn(struct), out, dialect);
                }
            }
            if (dialect.flexible()) {
                writeTagged(struct, out, dialect);
            }
        }

        private void writeTagged(Object struct, Writable out, WireType.Dialect dialect) {
            List<Slot> present = tagged.isEmpty()
                    ? tagged
                    : tagged.stream()
                            .filter(slot ->
                                    slot.isIn(dialect) && !Objects.deepEquals(slot.valueIn(struct), slot.absent))
                            .toList();
            out.writeUnsignedVarint(present.size());
            for (Slot slot : present) {
                var value = new HeapWriter();
                slot.type.writer().write(slot.valueIn(struct), value, dialect);
                byte[] bytes = value.toBytes();
                out.writeUnsignedVarint(slot.tag);
                out.writeUnsignedVarint(bytes.length);
                out.writeByteArray(bytes);
            }
        }
    }
}

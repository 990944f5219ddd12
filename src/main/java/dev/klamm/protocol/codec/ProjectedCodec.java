package dev.klamm.protocol.codec;

import static dev.klamm.protocol.codec.RecordCodec.NEVER_FLEXIBLE;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a generated message in an old layout, so that no handler sees that layout. The layout is a record
 * whose components are named like the message's fields. A field that the layout lacks keeps its default. A component
 * that the message lacks is dropped on reading, and on writing comes from the record's static method of that name.
 */
record ProjectedCodec<O extends Record, M extends Message>(Class<O> layout, GeneratedCodec<M> generated)
        implements MessageCodec<M> {
    /** A generated struct's getters and setters, or a layout's static methods, by name. */
    private static final ClassValue<Map<String, Method>> METHODS = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
            return Stream.of(type.getDeclaredMethods())
                    .filter(method -> !type.isRecord() || Modifier.isStatic(method.getModifiers()))
                    .collect(Collectors.toUnmodifiableMap(Method::getName, method -> method, (one, overload) -> one));
        }
    };

    @Override
    public M read(Readable in, short version) {
        try {
            return fill(generated.newMessage(), new RecordCodec<>(layout, NEVER_FLEXIBLE).read(in, version));
        } catch (ReflectiveOperationException e) {
            throw mismatch(e);
        }
    }

    @Override
    public void write(M message, Writable out, short version) {
        try {
            new RecordCodec<>(layout, NEVER_FLEXIBLE).write(project(message, layout), out, version);
        } catch (ReflectiveOperationException e) {
            throw mismatch(e);
        }
    }

    private static <S> S fill(S struct, Object old) throws ReflectiveOperationException {
        Map<String, Method> methods = METHODS.get(struct.getClass());
        for (RecordComponent component : old.getClass().getRecordComponents()) {
            String name = component.getName();
            Method setter = methods.get("set" + Character.toUpperCase(name.charAt(0)) + name.substring(1));
            if (setter != null) {
                Object value = component.getAccessor().invoke(old);
                boolean nested = value != null && structsIn(component) != null;
                setter.invoke(struct, nested ? fillAll(setter, (List<?>) value) : value);
            }
        }
        return struct;
    }

    /** A generated message holds its structs in a list, or in a collection class that indexes them by key. */
    @SuppressWarnings("unchecked") // The collection is the one that the setter declares for such structs.
    private static Object fillAll(Method setter, List<?> layoutRecords) throws ReflectiveOperationException {
        Class<?> collectionType = setter.getParameterTypes()[0];
        var generic = (ParameterizedType)
                (collectionType == List.class
                        ? setter.getGenericParameterTypes()[0]
                        : collectionType.getGenericSuperclass());
        Constructor<?> element = ((Class<?>) generic.getActualTypeArguments()[0]).getConstructor();
        Collection<Object> structs = collectionType == List.class
                ? new ArrayList<>()
                : (Collection<Object>) collectionType.getConstructor().newInstance();
        for (Object old : layoutRecords) {
            structs.add(fill(element.newInstance(), old));
        }
        return structs;
    }

    private static <T> T project(Object struct, Class<T> type) throws ReflectiveOperationException {
        RecordComponent[] components = type.getRecordComponents();
        Object[] values = new Object[components.length];
        for (int i = 0; i < components.length; i++) {
            Method derivation = METHODS.get(type).get(components[i].getName());
            Method getter = METHODS.get(struct.getClass()).get(components[i].getName());
            if (derivation != null) {
                values[i] = derivation.invoke(null, struct);
            } else if (getter == null) {
                throw new NoSuchMethodException(components[i].toString());
            } else {
                Object value = getter.invoke(struct);
                Class<?> element = structsIn(components[i]);
                values[i] = value == null || element == null ? value : projectAll((Collection<?>) value, element);
            }
        }
        return type.cast(type.getDeclaredConstructors()[0].newInstance(values));
    }

    private static List<Object> projectAll(Collection<?> structs, Class<?> type) throws ReflectiveOperationException {
        List<Object> layoutRecords = new ArrayList<>();
        for (Object struct : structs) {
            layoutRecords.add(project(struct, type));
        }
        return layoutRecords;
    }

    /** The layout of the component's elements, if it is a list of structs. */
    private static @Nullable Class<?> structsIn(RecordComponent component) {
        return component.getGenericType() instanceof ParameterizedType list
                        && list.getActualTypeArguments()[0] instanceof Class<?> element
                        && element.isRecord()
                ? element
                : null;
    }

    private IllegalStateException mismatch(ReflectiveOperationException cause) {
        return new IllegalStateException(layout.getName() + " does not match kafka-clients' message", cause);
    }
}

package dev.klamm.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.jackson.JacksonCodec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Maps records to JSON objects with the components' names as keys, and back. A component is a record, a list, a map
 * with string keys, a string, a number, a boolean, or an enum, which is written in camel case. Only a {@code @Nullable}
 * one may be absent. Bytes are written in hex and any other value as its {@code toString}; neither can be read.
 */
public final class JsonMapper {
    private static final JsonFactory STRICT_PARSERS =
            new JsonFactory().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

    private static final ClassValue<RecordComponent[]> COMPONENTS = new ClassValue<>() {
        @Override
        protected RecordComponent[] computeValue(Class<?> type) {
            RecordComponent[] components = type.getRecordComponents();
            Arrays.stream(components)
                    .forEach(component -> component.getAccessor().setAccessible(true));
            return components;
        }
    };

    private final boolean strict;

    private JsonMapper(boolean strict) {
        this.strict = strict;
    }

    public static JsonObject write(Record value) {
        var json = new JsonObject();
        for (RecordComponent component : COMPONENTS.get(value.getClass())) {
            json.put(component.getName(), toJson(valueOf(component, value)));
        }
        return json;
    }

    /** One line of text, for a record or for a collection or a map that may hold records. */
    public static String encode(Object value) {
        return Json.encode(toJson(value));
    }

    /**
     * Parses one hand-written JSON object into maps, lists, strings, numbers and booleans.
     *
     * @param origin names the text in the message of the {@link DecodeException}, as a file's name would
     */
    public static Map<String, ?> parseObject(String text, String origin) {
        try (JsonParser json = STRICT_PARSERS.createParser(text)) {
            if (json.nextToken() == JsonToken.START_OBJECT) {
                Map<String, Object> object = JacksonCodec.parseObject(json);
                if (json.nextToken() == null) {
                    return object;
                }
            }
            throw new JsonParseException(json, "it is not one object");
        } catch (JsonProcessingException e) {
            String where = e.getLocation() == null || text.indexOf('\n') < 0
                    ? ""
                    : ", line " + e.getLocation().getLineNr();
            throw new DecodeException("Cannot read the JSON of " + origin + where + ": " + e.getOriginalMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Skips unknown keys, which a newer broker may send. Throws {@link DecodeException} for any other mismatch. */
    public static <T extends Record> T read(JsonObject json, Class<T> type) {
        return new JsonMapper(false).toRecord(json, type, "");
    }

    /** Also rejects unknown keys: a misspelt filter would otherwise silently make a request apply to more. */
    public static <T extends Record> T readStrictly(JsonObject json, Class<T> type) {
        return new JsonMapper(true).toRecord(json, type, "");
    }

    /** The components of a record, public or not, for {@link #valueOf}. */
    public static List<RecordComponent> componentsOf(Record record) {
        return List.of(COMPONENTS.get(record.getClass()));
    }

    public static @Nullable Object valueOf(RecordComponent component, Record record) {
        try {
            return component.getAccessor().invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot read " + component, e);
        }
    }

    public static String nameOf(Enum<?> constant) {
        var name = new StringBuilder();
        for (String word : constant.name().split("_", -1)) {
            String lower = word.toLowerCase(Locale.ROOT);
            name.append(name.isEmpty() ? lower : word.charAt(0) + lower.substring(1));
        }
        return name.toString();
    }

    private static @Nullable Object toJson(@Nullable Object value) {
        if (value instanceof Record record) {
            return write(record);
        } else if (value instanceof Collection<?> items) {
            var array = new JsonArray();
            items.forEach(item -> array.add(toJson(item)));
            return array;
        } else if (value instanceof Map<?, ?> entries) {
            var object = new JsonObject();
            entries.forEach((key, item) -> object.put(key.toString(), toJson(item)));
            return object;
        } else if (value instanceof Enum<?> constant) {
            return nameOf(constant);
        } else if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        return value == null || value instanceof Number || value instanceof Boolean ? value : value.toString();
    }

    private <T> T toRecord(JsonObject json, Class<T> type, String prefix) {
        RecordComponent[] components = COMPONENTS.get(type);
        if (strict) {
            List<String> known =
                    Arrays.stream(components).map(RecordComponent::getName).toList();
            for (String key : json.fieldNames()) {
                if (!known.contains(key)) {
                    throw new DecodeException(prefix + key + " is not among the fields " + String.join(", ", known));
                }
            }
        }
        var types = new Class<?>[components.length];
        var values = new Object[components.length];
        for (int i = 0; i < components.length; i++) {
            RecordComponent component = components[i];
            types[i] = component.getType();
            Object given = json.getValue(component.getName());
            if (given != null || !component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
                values[i] = fromJson(given, component.getGenericType(), prefix + component.getName());
            }
        }
        try {
            Constructor<T> constructor = type.getDeclaredConstructor(types);
            constructor.setAccessible(true);
            return constructor.newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot build " + type, e);
        }
    }

    private Object fromJson(@Nullable Object given, Type type, String path) {
        if (given == null) {
            throw new DecodeException(path + " is missing");
        }
        if (type instanceof ParameterizedType generic) {
            return toContainer(given, generic, path);
        }
        Class<?> wanted = (Class<?>) type;
        if (wanted.isRecord()) {
            return toRecord(expect(given, JsonObject.class, path, "an object"), wanted, path + ".");
        } else if (wanted.isEnum()) {
            List<String> names = Arrays.stream(wanted.getEnumConstants())
                    .map(constant -> nameOf((Enum<?>) constant))
                    .toList();
            if (!names.contains(given)) {
                throw new DecodeException(path + " must be one of " + String.join(", ", names));
            }
            return wanted.getEnumConstants()[names.indexOf(given)];
        } else if (wanted == int.class || wanted == Integer.class) {
            return expect(given, Integer.class, path, "a whole number of 32 bits");
        } else if (wanted == long.class || wanted == Long.class) {
            return given instanceof Integer small
                    ? Long.valueOf(small)
                    : expect(given, Long.class, path, "a whole number");
        } else if (wanted == double.class || wanted == Double.class) {
            return expect(given, Number.class, path, "a number").doubleValue();
        } else if (wanted == boolean.class || wanted == Boolean.class) {
            return expect(given, Boolean.class, path, "true or false");
        }
        return expect(given, String.class, path, "text");
    }

    private Object toContainer(Object given, ParameterizedType type, String path) {
        Type[] arguments = type.getActualTypeArguments();
        if (type.getRawType() == Map.class) {
            Map<String, Object> entries = new LinkedHashMap<>();
            for (Map.Entry<String, Object> entry : expect(given, JsonObject.class, path, "an object")) {
                entries.put(entry.getKey(), fromJson(entry.getValue(), arguments[1], path + "." + entry.getKey()));
            }
            return entries;
        }
        List<Object> items = new ArrayList<>();
        for (Object item : expect(given, JsonArray.class, path, "an array")) {
            items.add(fromJson(item, arguments[0], path + "[" + items.size() + "]"));
        }
        return items;
    }

    private static <T> T expect(Object given, Class<T> type, String path, String description) {
        if (!type.isInstance(given)) {
            throw new DecodeException(path + " must be " + description);
        }
        return type.cast(given);
    }
}

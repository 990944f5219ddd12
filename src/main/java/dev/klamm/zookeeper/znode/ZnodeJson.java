package dev.klamm.zookeeper.znode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Helpers for reading and writing the JSON of znodes. */
final class ZnodeJson {
    private ZnodeJson() {}

    /** Throws {@link IllegalArgumentException}, whatever is wrong with the data. */
    static <T> T parse(byte[] data, String shape, Function<JsonObject, T> reader) {
        try {
            return reader.apply(new JsonObject(new String(data, UTF_8)));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("The znode does not hold " + shape + ".", e);
        }
    }

    static JsonObject ofVersion(int version) {
        return new JsonObject().put("version", version);
    }

    static byte[] bytes(JsonObject json) {
        return json.encode().getBytes(UTF_8);
    }

    static String text(JsonObject json, String field) {
        return Objects.requireNonNull(json.getString(field), field);
    }

    static List<String> texts(JsonObject json, String field) {
        return json.getJsonArray(field).stream().map(String.class::cast).toList();
    }

    static Stream<JsonObject> objects(JsonObject json, String field) {
        JsonArray array = json.getJsonArray(field);
        return IntStream.range(0, array.size()).mapToObj(array::getJsonObject);
    }

    static Map<String, String> textsByKey(JsonObject json) {
        Map<String, String> texts = new TreeMap<>();
        json.fieldNames().forEach(key -> texts.put(key, text(json, key)));
        return Collections.unmodifiableMap(texts);
    }

    static List<Integer> ints(JsonArray array) {
        List<Integer> values = new ArrayList<>(array.size());
        for (int i = 0; i < array.size(); i++) {
            values.add(array.getInteger(i));
        }
        return List.copyOf(values);
    }

    static List<Integer> intsOrNone(JsonObject json, String field) {
        return ints(json.getJsonArray(field, new JsonArray()));
    }
}

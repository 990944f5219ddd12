package dev.klamm.zookeeper.znode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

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

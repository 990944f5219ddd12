package dev.klamm.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.pointer.JsonPointer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Validates against openapi.json, with the part of JSON Schema that it uses. An undeclared field is an error too. */
final class OpenApiContract {
    static final JsonObject DOCUMENT = load();

    private OpenApiContract() {}

    /** Such as "GET /topics/{topic}". */
    static Map<String, JsonObject> operations() {
        Map<String, JsonObject> operations = new TreeMap<>();
        DOCUMENT.getJsonObject("paths")
                .forEach(path -> ((JsonObject) path.getValue())
                        .forEach(method -> operations.put(
                                method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey(),
                                (JsonObject) method.getValue())));
        return operations;
    }

    static void check(String method, String pathAndQuery, int status, JsonObject body) {
        String call = method + " " + pathAndQuery.split("\\?", -1)[0];
        JsonObject response = JsonObject.of("$ref", "#/components/responses/Error");
        if (status < 400) {
            JsonObject operation = operations().entrySet().stream()
                    .filter(entry -> call.matches(entry.getKey().replaceAll("\\{\\w+}", "[^/]+")))
                    .findFirst()
                    .orElseThrow()
                    .getValue();
            response = operation.getJsonObject("responses").getJsonObject(Integer.toString(status));
        }
        assertThat(response).as("the status %d of %s", status, call).isNotNull();
        JsonObject content = resolve(response).getJsonObject("content");
        if (content != null) {
            assertThat(breaches(content.getJsonObject("application/json").getJsonObject("schema"), body, ""))
                    .as(call)
                    .isEmpty();
        }
    }

    private static List<String> breaches(JsonObject given, @Nullable Object value, String at) {
        JsonObject schema = resolve(given);
        if (schema.containsKey("oneOf")) {
            return DashboardClient.objects(schema, "oneOf").stream()
                    .map(choice -> breaches(choice, value, at))
                    .min(Comparator.comparingInt(List::size))
                    .orElseThrow();
        }
        List<?> types =
                schema.getValue("type") instanceof JsonArray many ? many.getList() : List.of(schema.getString("type"));
        String type = typeOf(value);
        if (!(types.contains(type) || (type.equals("integer") && types.contains("number")))
                || (schema.containsKey("enum") && !schema.getJsonArray("enum").contains(value))
                || (schema.containsKey("pattern") && !String.valueOf(value).matches(schema.getString("pattern")))) {
            return List.of(at + " is " + value + ", not " + schema);
        }
        List<String> found = new ArrayList<>();
        if (value instanceof JsonArray items) {
            items.forEach(item -> found.addAll(breaches(schema.getJsonObject("items"), item, at + "[]")));
        } else if (value instanceof JsonObject object && schema.containsKey("properties")) {
            schema.getJsonArray("required", new JsonArray()).stream()
                    .filter(key -> !object.containsKey((String) key))
                    .forEach(key -> found.add(at + "." + key + " is missing"));
            for (String key : object.fieldNames()) {
                JsonObject property = schema.getJsonObject("properties").getJsonObject(key);
                found.addAll(
                        property == null
                                ? List.of(at + "." + key + " is not described")
                                : breaches(property, object.getValue(key), at + "." + key));
            }
        }
        return found;
    }

    private static String typeOf(@Nullable Object value) {
        if (value instanceof Number) {
            return value instanceof Double ? "number" : "integer";
        }
        return value == null
                ? "null"
                : value.getClass().getSimpleName().replace("Json", "").toLowerCase(Locale.ROOT);
    }

    private static JsonObject resolve(JsonObject schema) {
        String reference = schema.getString("$ref");
        return reference == null
                ? schema
                : (JsonObject) JsonPointer.from(reference.substring(1)).queryJson(DOCUMENT);
    }

    private static JsonObject load() {
        try (InputStream in = OpenApiContract.class.getResourceAsStream("/dashboard/openapi.json")) {
            return new JsonObject(Buffer.buffer(in.readAllBytes()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package dev.klamm.cli.tool;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.klamm.cli.tool.Failure.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads JSON that a user gives into maps, lists, strings, numbers and booleans. */
final class JsonText {
    private JsonText() {}

    /** The origin, such as a file's name, and the mend are for the failure. */
    static Map<?, ?> object(String text, String origin, String mend) {
        try (JsonParser json =
                Rendering.JSON.createParser(text).enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)) {
            if (json.nextToken() == JsonToken.START_OBJECT
                    && value(json) instanceof Map<?, ?> object
                    && json.nextToken() == null) {
                return object;
            }
            throw new JsonParseException(json, "it is not one object");
        } catch (JsonProcessingException e) {
            String where = e.getLocation() == null || text.indexOf('\n') < 0
                    ? ""
                    : ", line " + e.getLocation().getLineNr();
            throw new Failure(
                    Kind.USAGE, "Cannot read the JSON of " + origin + where + ": " + e.getOriginalMessage(), mend);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable Object value(JsonParser json) throws IOException {
        return switch (json.currentToken()) {
            case START_OBJECT -> {
                Map<String, @Nullable Object> object = new HashMap<>();
                for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                    json.nextToken();
                    object.put(key, value(json));
                }
                yield object;
            }
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    items.add(value(json));
                }
                yield items;
            }
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> json.getNumberValue();
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            case VALUE_NULL -> null;
            default -> json.getText();
        };
    }
}

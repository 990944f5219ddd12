package dev.klamm.differential;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads JSON with comments, bare names and single quotes into maps and lists. */
final class LenientJson {
    private static final String HOLE = "?";
    private static final JsonFactory LENIENT = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
            .enable(JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .build();

    private LenientJson() {}

    static Map<?, ?> parse(String text) {
        return parse(text, List.of().iterator());
    }

    /** An object without its outer braces, in which each {@code ?} stands for the next of the values. */
    static Map<?, ?> fill(String members, Object... values) {
        Iterator<?> rest = Arrays.asList(values).iterator();
        Map<?, ?> filled = parse("{" + members.replace(HOLE, "'" + HOLE + "'") + "}", rest);
        if (rest.hasNext()) {
            throw new IllegalArgumentException("Too many values for " + members);
        }
        return filled;
    }

    private static Map<?, ?> parse(String text, Iterator<?> values) {
        try (JsonParser parser = LENIENT.createParser(text)) {
            parser.nextToken();
            return (Map<?, ?>) value(parser, values);
        } catch (IOException e) {
            throw new UncheckedIOException(text, e);
        }
    }

    private static Object value(JsonParser parser, Iterator<?> values) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<String, Object> members = new LinkedHashMap<>();
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    members.put(name, value(parser, values));
                }
                yield members;
            }
            case START_ARRAY -> {
                List<Object> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(value(parser, values));
                }
                yield elements;
            }
            case VALUE_STRING -> parser.getText().equals(HOLE) ? values.next() : parser.getText();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getNumberValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> null;
        };
    }
}

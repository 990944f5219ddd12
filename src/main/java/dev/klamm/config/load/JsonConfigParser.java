package dev.klamm.config.load;

import static dev.klamm.config.SettingAssignment.quote;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.klamm.config.SettingAssignment;
import dev.klamm.config.SettingSource;
import dev.klamm.config.StartupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** A flat JSON object, with the comments and trailing commas that people put into one. */
record JsonConfigParser(String file, JsonParser json) {
    private static final String FORM =
            "Write one flat object, as in { \"num.partitions\": 3, \"log.dirs\": [\"/a\", \"/b\"] }.";

    static List<SettingAssignment> parse(String file, String text) {
        JsonFactory factory = JsonFactory.builder()
                .enable(
                        JsonReadFeature.ALLOW_JAVA_COMMENTS,
                        JsonReadFeature.ALLOW_YAML_COMMENTS,
                        JsonReadFeature.ALLOW_TRAILING_COMMA,
                        JsonReadFeature.ALLOW_SINGLE_QUOTES)
                .build();
        try (JsonParser json = factory.createParser(text)) {
            return new JsonConfigParser(file, json).document();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<SettingAssignment> document() throws IOException {
        try {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                throw new StartupException(file + " does not begin with a JSON object.", FORM);
            }
            List<SettingAssignment> assignments = members();
            if (json.nextToken() != null) {
                throw new StartupException(here() + ": there is more after the closing brace.", FORM);
            }
            return assignments;
        } catch (JsonProcessingException e) {
            // The parser's message would quote the text, which may be a password, and name its Java options.
            int line = json.currentLocation().getLineNr();
            int column = json.currentLocation().getColumnNr();
            throw new StartupException(
                    file + ", line " + line + ", column " + column + ": this is not valid JSON.",
                    "Look there and just before for a missing comma, quote or brace, a curly quote, or a single backslash.",
                    e);
        }
    }

    private List<SettingAssignment> members() throws IOException {
        List<SettingAssignment> assignments = new ArrayList<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String key = json.currentName().strip();
            String origin = here();
            JsonToken value = json.nextToken();
            if (isComment(key) || value == JsonToken.VALUE_NULL) {
                json.skipChildren();
            } else {
                assignments.add(new SettingAssignment(
                        key, value == JsonToken.START_ARRAY ? items(key) : scalar(key), SettingSource.FILE, origin));
            }
        }
        return assignments;
    }

    /** How comments are written where a tool insists on strict JSON. */
    private static boolean isComment(String key) {
        return key.startsWith("//") || key.startsWith("#") || key.startsWith("_comment") || key.equals("$schema");
    }

    private String items(String key) throws IOException {
        List<String> items = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            items.add(scalar(key).strip());
        }
        return String.join(",", items);
    }

    private String scalar(String key) throws IOException {
        if (!json.currentToken().isScalarValue() || json.hasToken(JsonToken.VALUE_NULL)) {
            throw new StartupException(quote(key) + " (" + here() + ") is not a plain value or a list of such.", FORM);
        }
        // Tools that keep every number as a double write 3 as 3.0, and a million as 1e6.
        boolean whole = json.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
                && Math.abs(json.getDoubleValue()) < 0x1p53
                && json.getDoubleValue() % 1 == 0;
        return whole ? Long.toString((long) json.getDoubleValue()) : json.getText();
    }

    private String here() {
        return file + ", line " + json.currentTokenLocation().getLineNr();
    }
}

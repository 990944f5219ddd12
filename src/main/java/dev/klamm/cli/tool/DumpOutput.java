package dev.klamm.cli.tool;

import dev.klamm.json.JsonMapper;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The lines of {@code klamm dump}. Each has a type and named values, as JSON or as {@code name=value}. */
final class DumpOutput {
    private static final int BUFFER_CHARS = 32 * 1024;

    private record Span(long position, long bytes, @Nullable String problem) {}

    private final CommandSession session;
    private final StringBuilder pending = new StringBuilder();
    private int damageCount;

    DumpOutput(CommandSession session) {
        this.session = session;
    }

    int damageCount() {
        return damageCount;
    }

    void damage(long position, long sizeBytes, String problem) {
        damageCount++;
        line("damage", new Span(position, sizeBytes, problem));
    }

    void unused(long position, long sizeBytes) {
        line("unused", new Span(position, sizeBytes, null));
    }

    /** Leaves out the components that are null. */
    void line(String type, Record values) {
        Map<String, @Nullable Object> named =
                new LinkedHashMap<>(JsonMapper.write(values).getMap());
        named.values().removeIf(Objects::isNull);
        line(type, named);
    }

    void line(String type, Map<String, ? extends @Nullable Object> values) {
        if (session.json) {
            Map<String, @Nullable Object> object = new LinkedHashMap<>(Map.of("type", type));
            object.putAll(values);
            pending.append(OutputFormat.json(object));
        } else {
            pending.append(type);
            values.forEach((name, value) ->
                    pending.append(' ').append(name).append('=').append(textOf(name, value)));
            pending.append('\n');
        }
        if (pending.length() >= BUFFER_CHARS) {
            flush();
        }
    }

    void flush() {
        String text = pending.toString();
        pending.setLength(0);
        session.write(text);
    }

    /** Text is quoted as in JSON, so that no value can pass for another field or line. */
    private static String textOf(String name, @Nullable Object value) {
        if (value instanceof Long ms && ms >= 0 && name.toLowerCase(Locale.ROOT).endsWith("timestamp")) {
            return Instant.ofEpochMilli(ms).toString();
        }
        return value == null || value instanceof Number || value instanceof Boolean
                ? String.valueOf(value)
                : Terminal.escape(JsonMapper.encode(value));
    }
}

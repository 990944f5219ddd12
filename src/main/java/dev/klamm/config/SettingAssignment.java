package dev.klamm.config;

import org.jspecify.annotations.Nullable;

/**
 * A value that someone gave to a key, not yet checked.
 *
 * @param origin where to look for it, as in "conf/broker.json, line 4"
 * @param kafkaValue what Kafka reads in the same place, or null if it does not see the key there
 */
public record SettingAssignment(
        String key,
        String value,
        SettingSource source,
        String origin,
        @Nullable String kafkaValue) {
    private static final int MAX_SHOWN_CHARS = 120;

    public SettingAssignment(String key, String value, SettingSource source, String origin) {
        this(key, value, source, origin, value);
    }

    SettingAssignment withKafkaValue(@Nullable String text) {
        return new SettingAssignment(key, value, source, origin, text);
    }

    /** Quotes a user's text for a message, on one line of bounded length. */
    public static String quote(String text) {
        String shown = text.length() > MAX_SHOWN_CHARS ? text.substring(0, MAX_SHOWN_CHARS) + "..." : text;
        return '"' + shown.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?") + '"';
    }
}

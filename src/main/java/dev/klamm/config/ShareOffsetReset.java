package dev.klamm.config;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * A value of {@code share.auto.offset.reset}.
 *
 * @param age for {@code by_duration}, how old the first record may be
 */
public record ShareOffsetReset(String text, @Nullable Duration age) {
    public static final ShareOffsetReset EARLIEST = new ShareOffsetReset("earliest", null);
    public static final ShareOffsetReset LATEST = new ShareOffsetReset("latest", null);

    static final ValueType<ShareOffsetReset> TYPE = new ValueType<>(
            ConfigDef.Type.STRING,
            "earliest, latest, or by_duration: and a duration such as PT12H",
            ShareOffsetReset::parse,
            reset -> reset.age == null ? reset.equals(EARLIEST) || reset.equals(LATEST) : !reset.age.isNegative());

    private static final String BY_DURATION = "by_duration:";

    private static ShareOffsetReset parse(String text) {
        try {
            return new ShareOffsetReset(
                    text, text.startsWith(BY_DURATION) ? Duration.parse(text.substring(BY_DURATION.length())) : null);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(e);
        }
    }

    @Override
    public String toString() {
        return text;
    }
}

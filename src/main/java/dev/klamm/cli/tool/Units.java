package dev.klamm.cli.tool;

import dev.klamm.ops.OffsetPosition;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Rates, durations and positions in a partition, as people write them. */
final class Units {
    static final String POSITIONS = "start, end, an offset, end-N, a time (2026-01-31T12:00Z) or an age (15m)";

    private static final String PREFIXES = "KMGTPE";
    private static final Pattern RATE = Pattern.compile("(?i)(\\d{1,12}(?:\\.\\d+)?) ?(?:([KMG])(i?))?B?(?:/s)?");
    private static final Pattern DURATION = Pattern.compile("(\\d{1,9})(ms|s|m|h|d)");

    private Units() {}

    /** Bytes a second, as in {@code 50MiB}; 0 for {@code none}. */
    static final class Rate implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            if (text.equals("none")) {
                return 0L;
            }
            Matcher parts = RATE.matcher(text);
            if (parts.matches()) {
                String prefix = parts.group(2);
                double unit = prefix == null
                        ? 1
                        : Math.pow(
                                parts.group(3).isEmpty() ? 1000 : 1024,
                                1 + PREFIXES.indexOf(prefix.toUpperCase(Locale.ROOT)));
                long bytes = (long) (Double.parseDouble(parts.group(1)) * unit);
                if (bytes > 0) {
                    return bytes;
                }
            }
            throw new TypeConversionException("'" + text + "' is not a rate. Write 50MiB, 500KB or none.");
        }
    }

    static Duration parseDuration(String text) {
        Matcher parts = DURATION.matcher(text);
        if (!parts.matches()) {
            throw new TypeConversionException("'" + text + "' is not a duration. Write 500ms, 30s, 15m, 2h or 7d.");
        }
        long count = Long.parseLong(parts.group(1));
        return switch (parts.group(2)) {
            case "ms" -> Duration.ofMillis(count);
            case "s" -> Duration.ofSeconds(count);
            case "m" -> Duration.ofMinutes(count);
            case "h" -> Duration.ofHours(count);
            default -> Duration.ofDays(count);
        };
    }

    static OffsetPosition parsePosition(String text) {
        if (text.equals("start")) {
            return OffsetPosition.START;
        }
        if (text.matches("end(-\\d{1,18})?")) {
            return new OffsetPosition(
                    OffsetPosition.Anchor.BEFORE_END, text.equals("end") ? 0 : Long.parseLong(text.substring(4)));
        }
        if (text.matches("\\d{1,18}")) {
            return new OffsetPosition(OffsetPosition.Anchor.OFFSET, Long.parseLong(text));
        }
        try {
            Instant time = DURATION.matcher(text).matches()
                    ? Instant.now().minus(parseDuration(text))
                    : OffsetDateTime.parse(text).toInstant();
            // In ListOffsets, negative timestamps have special meanings.
            return new OffsetPosition(OffsetPosition.Anchor.TIME, Math.max(0, time.toEpochMilli()));
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new TypeConversionException("'" + text + "' is not a position. Write " + POSITIONS + ".");
        }
    }
}

package dev.klamm.config;

import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Which values a setting takes, and how they are read from text.
 *
 * @param kind the type that is reported to clients
 * @param expected completes the sentence "It must be ..."
 * @param reader throws {@link IllegalArgumentException} for text that is not of the kind
 */
public record ValueType<T>(ConfigDef.Type kind, String expected, Function<String, T> reader, Predicate<T> allowed) {
    public static final ValueType<String> STRING = text(ConfigDef.Type.STRING);
    public static final ValueType<String> PASSWORD = text(ConfigDef.Type.PASSWORD);
    public static final ValueType<List<String>> LIST = listOf(STRING, "a list");
    public static final ValueType<Boolean> BOOLEAN =
            new ValueType<>(ConfigDef.Type.BOOLEAN, "true or false", ValueType::readBoolean, value -> true);

    /** Reads text with no space around it, or throws {@link IllegalArgumentException}. */
    public T parse(String text) {
        T value = reader.apply(text);
        require(allowed.test(value));
        return value;
    }

    /** Also takes each value with this prefix, and keeps it, so that tools read back what they have set. */
    ValueType<T> withOptionalPrefix(String prefix) {
        return new ValueType<>(kind, expected, reader, value -> {
            String text = String.valueOf(value);
            return allowed.test(text.startsWith(prefix) ? reader.apply(text.substring(prefix.length())) : value);
        });
    }

    /** Any text, which is reported to clients as being of this kind. */
    static ValueType<String> text(ConfigDef.Type kind) {
        return new ValueType<>(kind, "text", Function.identity(), value -> true);
    }

    static ValueType<Integer> intFrom(int min) {
        return intBetween(min, Integer.MAX_VALUE);
    }

    static ValueType<Integer> intBetween(int min, int max) {
        return wholeNumber(ConfigDef.Type.INT, min, max);
    }

    static ValueType<Integer> shortFrom(int min) {
        return wholeNumber(ConfigDef.Type.SHORT, min, Short.MAX_VALUE);
    }

    static ValueType<Integer> port() {
        return intBetween(0, 65_535);
    }

    static ValueType<Long> longFrom(long min) {
        String expected = min == Long.MIN_VALUE ? "a 64-bit whole number" : "a 64-bit whole number, at least " + min;
        return new ValueType<>(ConfigDef.Type.LONG, expected, Long::valueOf, value -> value >= min);
    }

    static ValueType<Long> anyLong() {
        return longFrom(Long.MIN_VALUE);
    }

    static ValueType<Double> doubleBetween(double min, double max) {
        String expected = max == Double.MAX_VALUE ? "a number, at least " + min : "a number from " + min + " to " + max;
        return new ValueType<>(ConfigDef.Type.DOUBLE, expected, Double::valueOf, value -> value >= min && value <= max);
    }

    static ValueType<String> oneOf(String... choices) {
        String expected = choices.length == 1 ? choices[0] : "one of " + String.join(", ", choices);
        return new ValueType<>(ConfigDef.Type.STRING, expected, Function.identity(), List.of(choices)::contains);
    }

    static ValueType<List<String>> listOf(String... choices) {
        ValueType<String> item = oneOf(choices);
        return listOf(item, "a list whose items are " + item.expected);
    }

    /** As {@link #LIST}, but an empty item is refused. */
    static ValueType<List<String>> listWithoutGaps(String expected, Predicate<List<String>> allowed) {
        Function<String, List<String>> reader = text -> {
            require(text.isEmpty() || Stream.of(text.split(",", -1)).noneMatch(String::isBlank));
            return LIST.parse(text);
        };
        return new ValueType<>(ConfigDef.Type.LIST, expected, reader, allowed);
    }

    /** Items between commas. Space around an item, and an empty item, are dropped. */
    private static ValueType<List<String>> listOf(ValueType<String> item, String expected) {
        Function<String, List<String>> reader = text -> Stream.of(text.split(",", -1))
                .filter(part -> !part.isBlank())
                .map(part -> item.parse(part.strip()))
                .toList();
        return new ValueType<>(ConfigDef.Type.LIST, expected, reader, value -> true);
    }

    private static ValueType<Integer> wholeNumber(ConfigDef.Type kind, int min, int max) {
        String expected = "a whole number from " + min + " to " + max;
        return new ValueType<>(kind, expected, Integer::valueOf, value -> value >= min && value <= max);
    }

    private static boolean readBoolean(String text) {
        boolean value = Boolean.parseBoolean(text);
        require(value || text.equalsIgnoreCase("false"));
        return value;
    }

    private static void require(boolean valid) {
        if (!valid) {
            throw new IllegalArgumentException("The value is not among those allowed.");
        }
    }
}

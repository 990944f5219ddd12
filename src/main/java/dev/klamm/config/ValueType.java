package dev.klamm.config;

import java.util.ArrayList;
import java.util.List;

/** Which values a setting takes, and how they are read from text. */
public sealed interface ValueType<T> {
    ValueType<Boolean> BOOLEAN = new Flag();
    ValueType<String> STRING = new Text(Kind.STRING);
    ValueType<String> PASSWORD = new Text(Kind.PASSWORD);
    ValueType<List<String>> LIST = new ListOf(STRING);

    /** The types that Kafka reports to clients, with their ids on the wire. */
    enum Kind {
        BOOLEAN(1),
        STRING(2),
        INT(3),
        SHORT(4),
        LONG(5),
        DOUBLE(6),
        LIST(7),
        CLASS(8),
        PASSWORD(9);

        private final byte id;

        Kind(int id) {
            this.id = (byte) id;
        }

        public byte id() {
            return id;
        }
    }

    Kind kind();

    /** Completes the sentence "It must be ...". */
    String expected();

    /** Reads text with no space around it, or throws {@link IllegalArgumentException}. */
    T parse(String text);

    static ValueType<Integer> intFrom(int min) {
        return intBetween(min, Integer.MAX_VALUE);
    }

    static ValueType<Integer> intBetween(int min, int max) {
        return new IntRange(Kind.INT, min, max);
    }

    static ValueType<Integer> shortFrom(int min) {
        return new IntRange(Kind.SHORT, min, Short.MAX_VALUE);
    }

    static ValueType<Integer> port() {
        return intBetween(0, 65_535);
    }

    static ValueType<Long> longFrom(long min) {
        return new LongRange(min);
    }

    static ValueType<Long> anyLong() {
        return longFrom(Long.MIN_VALUE);
    }

    static ValueType<Double> doubleBetween(double min, double max) {
        return new DoubleRange(min, max);
    }

    static ValueType<String> oneOf(String... choices) {
        return new Choice(List.of(choices));
    }

    static ValueType<List<String>> listOf(String... choices) {
        return new ListOf(oneOf(choices));
    }

    private static void require(boolean valid) {
        if (!valid) {
            throw new IllegalArgumentException("The value is not among those allowed.");
        }
    }

    record Flag() implements ValueType<Boolean> {
        @Override
        public Kind kind() {
            return Kind.BOOLEAN;
        }

        @Override
        public String expected() {
            return "true or false";
        }

        @Override
        public Boolean parse(String text) {
            boolean value = Boolean.parseBoolean(text);
            require(value || text.equalsIgnoreCase("false"));
            return value;
        }
    }

    record Text(Kind kind) implements ValueType<String> {
        @Override
        public String expected() {
            return "text";
        }

        @Override
        public String parse(String text) {
            return text;
        }
    }

    record Choice(List<String> choices) implements ValueType<String> {
        @Override
        public Kind kind() {
            return Kind.STRING;
        }

        @Override
        public String expected() {
            return choices.size() == 1 ? choices.get(0) : "one of " + String.join(", ", choices);
        }

        @Override
        public String parse(String text) {
            require(choices.contains(text));
            return text;
        }
    }

    record IntRange(Kind kind, int min, int max) implements ValueType<Integer> {
        @Override
        public String expected() {
            return "a whole number from " + min + " to " + max;
        }

        @Override
        public Integer parse(String text) {
            int value = Integer.parseInt(text);
            require(value >= min && value <= max);
            return value;
        }
    }

    record LongRange(long min) implements ValueType<Long> {
        @Override
        public Kind kind() {
            return Kind.LONG;
        }

        @Override
        public String expected() {
            return min == Long.MIN_VALUE ? "a 64-bit whole number" : "a 64-bit whole number, at least " + min;
        }

        @Override
        public Long parse(String text) {
            long value = Long.parseLong(text);
            require(value >= min);
            return value;
        }
    }

    record DoubleRange(double min, double max) implements ValueType<Double> {
        @Override
        public Kind kind() {
            return Kind.DOUBLE;
        }

        @Override
        public String expected() {
            return max == Double.MAX_VALUE ? "a number, at least " + min : "a number from " + min + " to " + max;
        }

        @Override
        public Double parse(String text) {
            double value = Double.parseDouble(text);
            require(value >= min && value <= max);
            return value;
        }
    }

    /** Items between commas. Space around an item, and an empty item, are dropped. */
    record ListOf(ValueType<String> item) implements ValueType<List<String>> {
        @Override
        public Kind kind() {
            return Kind.LIST;
        }

        @Override
        public String expected() {
            return item instanceof Text ? "a list" : "a list whose items are " + item.expected();
        }

        @Override
        public List<String> parse(String text) {
            List<String> items = new ArrayList<>();
            for (String part : text.split(",", -1)) {
                if (!part.isBlank()) {
                    items.add(item.parse(part.strip()));
                }
            }
            return List.copyOf(items);
        }
    }
}

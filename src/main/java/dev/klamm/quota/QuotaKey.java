package dev.klamm.quota;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The kinds of quota. Each is a rate, which each broker enforces independently. */
public enum QuotaKey {
    PRODUCER_BYTE_RATE,
    CONSUMER_BYTE_RATE,
    /** A percentage of one thread's time. */
    REQUEST_PERCENTAGE,
    CONNECTION_CREATION_RATE;

    private static final double NANOS_IN_A_PERCENT_OF_A_SECOND = 1e7;

    public static Optional<QuotaKey> named(String key) {
        return Arrays.stream(values()).filter(each -> each.key().equals(key)).findAny();
    }

    /** As in requests and znodes. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean appliesTo(QuotaEntity entity) {
        return (this == CONNECTION_CREATION_RATE) == (entity.address() != null);
    }

    /** Zero is valid only for an address, which it blocks. A client with a rate of zero would be throttled forever. */
    public boolean allows(double value) {
        return switch (this) {
            case CONNECTION_CREATION_RATE -> value >= 0 && value == (int) value;
            case REQUEST_PERCENTAGE -> value > 0 && Double.isFinite(value);
            default -> value > 0 && value == (double) (long) value;
        };
    }

    /** Completes the sentence "It must be ...". */
    public String expected() {
        return switch (this) {
            case CONNECTION_CREATION_RATE -> "a whole number, at least 0";
            case REQUEST_PERCENTAGE -> "a number above 0";
            default -> "a whole number, at least 1";
        };
    }

    /** Kafka reads all but the percentage as integers, and would fail on a decimal point. */
    public String format(double value) {
        return this == REQUEST_PERCENTAGE ? Double.toString(value) : Long.toString((long) value);
    }

    /** The value in the unit that is charged: bytes, nanoseconds or connections. */
    double perSecond(double value) {
        return this == REQUEST_PERCENTAGE ? value * NANOS_IN_A_PERCENT_OF_A_SECOND : value;
    }
}

package dev.klamm.network.limit;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import java.util.concurrent.TimeUnit;

/** One {@code max.connection.creation.rate}: after a burst, it spaces connections evenly. Not thread-safe. */
final class ConnectionRate {
    private final long intervalNanos;
    private final long burstNanos;
    /** The time that the counted connections take at the allowed rate, as of {@link #countedNanos}. */
    private long debtNanos;

    private long countedNanos;

    /** As in Kafka, a rate of 0 still lets one connection through in each quota window. */
    ConnectionRate(int perSecond, BrokerConfig config) {
        long windowNanos = TimeUnit.SECONDS.toNanos(config.get(Settings.QUOTA_WINDOW_SIZE_SECONDS));
        intervalNanos = perSecond == 0 ? windowNanos : TimeUnit.SECONDS.toNanos(1) / perSecond;
        burstNanos = windowNanos * Math.max(1, config.get(Settings.QUOTA_WINDOW_NUM) - 1);
    }

    /** How long one more connection would have to wait. */
    long waitMs(long nowNanos) {
        return TimeUnit.NANOSECONDS.toMillis(Math.max(0, debtAt(nowNanos) + intervalNanos - burstNanos));
    }

    void count(long nowNanos) {
        debtNanos = debtAt(nowNanos) + intervalNanos;
        countedNanos = nowNanos;
    }

    private long debtAt(long nowNanos) {
        return debtNanos == 0 ? 0 : Math.max(0, debtNanos - (nowNanos - countedNanos));
    }
}

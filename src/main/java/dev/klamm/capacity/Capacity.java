package dev.klamm.capacity;

import dev.klamm.config.BrokerConfig;
import dev.klamm.loop.FaultLog;
import dev.klamm.metrics.Counter;
import dev.klamm.metrics.Metrics;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * How much of one {@link Limit} a broker uses. Counting never fails, so what is replicated, recovered or loaded may
 * pass the limit. Only code that serves a client checks for room. Concurrent checks may overshoot it slightly.
 */
public final class Capacity {
    public static final String USED_METRIC = "klamm_limit_used";
    public static final String MAX_METRIC = "klamm_limit_max";

    /** The share of a limit from which the health check warns. */
    public static final double NEARLY_FULL = 0.8;

    private final Limit limit;
    private final LongSupplier max;
    private final AtomicLong used = new AtomicLong();
    private final Counter refusals = new Counter();
    private final FaultLog faults = new FaultLog(LoggerFactory.getLogger(Capacity.class));

    public Capacity(Limit limit, LongSupplier max) {
        this.limit = limit;
        this.max = max;
    }

    /** A capacity whose limit is the live setting, or if that is unset a default computed from {@code heapBytes}. */
    public static Capacity of(Limit limit, BrokerConfig config, LongSupplier heapBytes) {
        return new Capacity(limit, () -> limit.valueFor(config.live().current(), heapBytes.getAsLong()));
    }

    public long used() {
        return used.get();
    }

    /** A negative amount frees capacity. */
    public void add(long amount) {
        used.addAndGet(amount);
    }

    public boolean isNearlyFull() {
        return (double) used() >= NEARLY_FULL * (double) max.getAsLong();
    }

    /** Whether usage has reached 125% of the limit. The extra quarter is only for clients that the broker knows. */
    public boolean isReserveUsedUp() {
        long allowed = max.getAsLong();
        return used() - allowed >= allowed / 4;
    }

    /** Null if there is room for a new entry. Otherwise the error message, which is logged and counted too. */
    public @Nullable String refusalOfNewEntry() {
        long allowed = max.getAsLong();
        if (used() >= allowed) {
            return refuse(allowed, "");
        }
        faults.ended(limit, "The broker is below {} again.", limit.key());
        return null;
    }

    /** As {@link #refusalOfNewEntry}, for a known client that adds a partition. */
    public @Nullable String refusalOfGrowth() {
        return isReserveUsedUp()
                ? refuse(max.getAsLong(), " Until then, those that it knows cannot add partitions either.")
                : null;
    }

    public void exportTo(Metrics metrics) {
        String[] labels = {"limit", limit.key()};
        metrics.gauge(USED_METRIC, "How much the broker holds of what a setting limits.", this::used, labels);
        metrics.gauge(MAX_METRIC, "The limit in force, at which new entries are refused.", max::getAsLong, labels);
        metrics.adopt("klamm_limit_refusals_total", "Requests refused at a limit.", refusals, labels);
    }

    private String refuse(long allowed, String addition) {
        String message = limit.describe("The broker", used(), allowed) + addition;
        refusals.increment();
        faults.warn(limit, "{}", message);
        return message;
    }
}

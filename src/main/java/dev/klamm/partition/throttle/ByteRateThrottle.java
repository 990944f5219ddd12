package dev.klamm.partition.throttle;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Limits a flow of bytes to a rate that may change at any time. Any thread may use it. A transfer is charged
 * afterwards, so one that exceeds the allowance still gets through, and the next waits longer.
 */
public final class ByteRateThrottle {
    /** How much unused allowance is kept. Fetches come at least this often, so none is lost between two of them. */
    private static final double MAX_BURST_SECONDS = 1;

    private final LongSupplier bytesPerSecond;
    private double allowanceBytes;
    private @Nullable Long refilledAtMs;

    public ByteRateThrottle(LongSupplier bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    /** How long until bytes may flow again, at the present rate. Zero if they may now. */
    public synchronized long waitMs(long nowMs) {
        double rate = refill(nowMs);
        if (rate == 0) {
            return Long.MAX_VALUE;
        }
        return allowanceBytes >= 0 ? 0 : (long) Math.ceil(-allowanceBytes * 1000 / rate);
    }

    public synchronized void charge(long bytes, long nowMs) {
        refill(nowMs);
        allowanceBytes -= bytes;
    }

    /** Caps a transfer at one second's allowance, so that a slow flow comes in small steps. */
    public int limit(int bytes) {
        return (int) Math.min(bytes, bytesPerSecond.getAsLong());
    }

    private double refill(long nowMs) {
        double rate = (double) bytesPerSecond.getAsLong();
        long sinceMs = refilledAtMs == null ? nowMs - 1 : Math.min(nowMs, refilledAtMs);
        allowanceBytes = Math.min(rate * MAX_BURST_SECONDS, allowanceBytes + rate * (nowMs - sinceMs) / 1000);
        refilledAtMs = refilledAtMs == null ? nowMs : Math.max(nowMs, refilledAtMs);
        return rate;
    }
}

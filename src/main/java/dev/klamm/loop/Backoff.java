package dev.klamm.loop;

/** Exponential backoff: each delay is twice the last, up to a maximum. Not thread-safe. */
public final class Backoff {
    private final long firstMs;
    private final long maxMs;
    private int failures;

    public Backoff(long firstMs, long maxMs) {
        this.firstMs = firstMs;
        this.maxMs = maxMs;
    }

    /** For a caller that counts failures itself. With no earlier failures, the delay is {@code firstMs}. */
    public static long delayMs(long firstMs, long maxMs, int earlierFailures) {
        boolean overflows = earlierFailures >= Long.numberOfLeadingZeros(firstMs);
        return overflows ? maxMs : Math.min(maxMs, firstMs << earlierFailures);
    }

    /** Counts a failure, and returns how long to wait after it. */
    public long nextMs() {
        return delayMs(firstMs, maxMs, isAtMax() ? failures : failures++);
    }

    /** Whether the next delay is the maximum. */
    public boolean isAtMax() {
        return delayMs(firstMs, maxMs, failures) == maxMs;
    }

    public void reset() {
        failures = 0;
    }
}

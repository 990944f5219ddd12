package dev.klamm.loop;

/** The delays between retries: each is twice the last, up to a maximum. It belongs to one thread. */
public final class Backoff {
    private final long firstMs;
    private final long maxMs;
    private int failures;

    public Backoff(long firstMs, long maxMs) {
        this.firstMs = firstMs;
        this.maxMs = maxMs;
    }

    /** For a caller that counts the failures itself. The first delay is that after no earlier failure. */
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

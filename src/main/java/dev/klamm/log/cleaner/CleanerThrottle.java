package dev.klamm.log.cleaner;

/** Holds the threads that share it to one rate. Idle time earns only a short burst. */
final class CleanerThrottle {
    private static final long BURST_NANOS = 100_000_000;

    private boolean begun;
    /** When all the bytes so far would have been through at the rate. */
    private long paidUntilNanos;

    /** Counts the bytes, and returns how long the caller must rest. */
    synchronized long pauseNanosAfter(long bytes, double bytesPerSecond, long nowNanos) {
        if (!begun || nowNanos - paidUntilNanos > BURST_NANOS) {
            paidUntilNanos = nowNanos - BURST_NANOS;
            begun = true;
        }
        paidUntilNanos += (long) (bytes * 1e9 / bytesPerSecond);
        return Math.max(0, paidUntilNanos - nowNanos);
    }
}

package dev.klamm.log.cleaner;

/** Limits the cleaner threads to one shared rate. Idle time allows only a short burst. */
final class CleanerThrottle {
    private static final long BURST_NANOS = 100_000_000;

    private boolean begun;
    /** When all bytes so far would have been processed at the rate. */
    private long busyUntilNanos;

    /** Counts the bytes, and returns how long the caller must pause. */
    synchronized long pauseNanosAfter(long bytes, double bytesPerSecond, long nowNanos) {
        if (!begun || nowNanos - busyUntilNanos > BURST_NANOS) {
            busyUntilNanos = nowNanos - BURST_NANOS;
            begun = true;
        }
        busyUntilNanos += (long) (bytes * 1e9 / bytesPerSecond);
        return Math.max(0, busyUntilNanos - nowNanos);
    }
}

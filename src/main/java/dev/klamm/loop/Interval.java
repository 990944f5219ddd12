package dev.klamm.loop;

/** Tells when a periodic task is due. If the clock steps back, the wait restarts, so the task is never stuck. */
public final class Interval {
    private static final long UNSET = Long.MIN_VALUE;

    private long sinceMs = UNSET;

    /** The first call begins the first wait. */
    public boolean elapsed(long lengthMs, long wallClockMs) {
        if (sinceMs == UNSET || wallClockMs < sinceMs) {
            sinceMs = wallClockMs;
        }
        if (wallClockMs - sinceMs < lengthMs) {
            return false;
        }
        sinceMs = wallClockMs;
        return true;
    }
}

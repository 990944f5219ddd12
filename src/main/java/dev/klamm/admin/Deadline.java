package dev.klamm.admin;

import java.util.concurrent.TimeUnit;

/** The moment at which a caller stops waiting, on the monotonic clock. */
record Deadline(long nanos) {
    private static final long MAX_WAIT_MS = TimeUnit.MINUTES.toMillis(5);

    static Deadline in(long timeoutMs) {
        return new Deadline(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Math.min(timeoutMs, MAX_WAIT_MS)));
    }

    long remainingMs() {
        return Math.max(0, TimeUnit.NANOSECONDS.toMillis(nanos - System.nanoTime()));
    }
}

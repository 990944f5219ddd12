package dev.klamm.share;

/**
 * Keeps a replaced leader from delivering what has been acknowledged at its successor. The successor reads the state,
 * which fences the former leader's writes, and then waits for {@link #DURATION_MS}. So for that long after the start of
 * a write that succeeded, no other leader delivers. The broker's own lease would not do: it outlasts an orderly move.
 */
final class DeliveryLease {
    static final long DURATION_MS = 1_000;

    private long endsAtMs = Long.MIN_VALUE;

    /** Whether a fetch has been offered records and has not taken them yet. One that never waits comes back for them. */
    private boolean wanted;

    void onStored(long writeStartMs) {
        endsAtMs = writeStartMs + DURATION_MS;
    }

    boolean isHeld(long nowMs) {
        return nowMs < endsAtMs;
    }

    void setWanted(boolean wanted) {
        this.wanted = wanted;
    }

    /** When a write is due even if nothing has changed. A busy queue's acknowledgements come sooner. */
    long renewalMs() {
        return wanted ? Math.max(endsAtMs, Long.MIN_VALUE + DURATION_MS) - DURATION_MS / 2 : Long.MAX_VALUE;
    }
}

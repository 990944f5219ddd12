package dev.klamm.controller.election;

import dev.klamm.loop.Backoff;

/**
 * Spaces out an action that repeats because of a lasting fault: the first has no wait, and each wait after it is twice
 * the last, up to a limit. A pause of four times the current wait resets it.
 */
public final class RepeatLimiter {
    private static final int MAX_DOUBLINGS = 5;

    private final long firstWaitMs;
    private int repeats;
    private long lastActionMs;

    RepeatLimiter(long firstWaitMs) {
        this.firstWaitMs = firstWaitMs;
    }

    public boolean allows(long nowMs) {
        return remainingMs(nowMs) == 0;
    }

    long remainingMs(long nowMs) {
        return repeats == 0 ? 0 : Math.max(0, lastActionMs + waitMs() - nowMs);
    }

    public void record(long nowMs) {
        boolean quietSinceLast = repeats > 0 && nowMs - lastActionMs > 4 * waitMs();
        repeats = quietSinceLast ? 1 : repeats + 1;
        lastActionMs = nowMs;
    }

    private long waitMs() {
        return Backoff.delayMs(firstWaitMs, firstWaitMs << MAX_DOUBLINGS, repeats - 1);
    }
}

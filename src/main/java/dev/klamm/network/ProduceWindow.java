package dev.klamm.network;

/**
 * Bounds the bytes that one connection has appended and that are not yet replicated. While the window is full, its next
 * produce request does not start and its socket fills up, so TCP slows the producer.
 *
 * <p>The window holds what was replicated in about half a second. Fast followers therefore get a deep pipeline, and
 * behind a slow link each connection shrinks to about one request, however many share the link.
 */
final class ProduceWindow {
    static final long MIN_BYTES = 1 << 20;
    static final long MAX_BYTES = 8 << 20;
    static final long INTERVAL_MS = 500;

    private long unreplicatedBytes;
    private long interval;
    private long bytesInThisInterval;
    private long bytesInLastInterval;
    private boolean blocking;

    /** A request of any size is admitted to an empty window. */
    boolean admits(int requestBytes, long nowMs) {
        moveTo(nowMs);
        long paceBytes = Math.max(bytesInThisInterval, bytesInLastInterval);
        long limitBytes = Math.max(MIN_BYTES, Math.min(MAX_BYTES, paceBytes));
        blocking = unreplicatedBytes > 0 && unreplicatedBytes + requestBytes > limitBytes;
        return !blocking;
    }

    /** Whether a request waits for room. */
    boolean isBlocking() {
        return blocking;
    }

    void onStarted(int bytes) {
        unreplicatedBytes += bytes;
    }

    /** A request that was not admitted has to ask again. */
    void onReplicated(int bytes, long nowMs) {
        blocking = false;
        moveTo(nowMs);
        unreplicatedBytes -= bytes;
        bytesInThisInterval += bytes;
    }

    private void moveTo(long nowMs) {
        long current = Math.floorDiv(nowMs, INTERVAL_MS);
        if (current != interval) {
            bytesInLastInterval = current == interval + 1 ? bytesInThisInterval : 0;
            bytesInThisInterval = 0;
            interval = current;
        }
    }
}

package dev.klamm.network.limit;

/**
 * Bounds the bytes that one connection has appended and that are not yet replicated. While the window is full, its next
 * produce request does not start and its socket fills up, so TCP slows the producer.
 *
 * <p>The window's size is the bytes replicated in half a second. Fast followers therefore get a deep pipeline, and
 * behind a slow link each connection shrinks to about one request. So that a new connection can start quickly, any
 * may exceed its window while the {@link SharedAllowance} lasts, which does not grow with the number of connections.
 */
public final class ProduceWindow {
    static final long MIN_BYTES = 64 << 10;
    static final long MAX_BYTES = 8 << 20;
    static final long INTERVAL_MS = 500;

    /** One event loop's allowance beyond the windows. When it is used up, each connection still has its window. */
    public static final class SharedAllowance {
        static final long BROKER_BYTES = 4 << 20;

        private long freeBytes;

        public SharedAllowance(int loopCount) {
            freeBytes = BROKER_BYTES / loopCount;
        }
    }

    private final SharedAllowance shared;
    private long unreplicatedBytes;
    private long intervalIndex;
    private long bytesInThisInterval;
    private long bytesInLastInterval;
    private boolean blocking;

    public ProduceWindow(SharedAllowance shared) {
        this.shared = shared;
    }

    /** A request of any size is admitted to an empty window. */
    public boolean admits(int requestBytes, long nowMs) {
        advanceInterval(nowMs);
        long recentlyReplicatedBytes = Math.max(bytesInThisInterval, bytesInLastInterval);
        long limitBytes = Math.max(MIN_BYTES, Math.min(MAX_BYTES, recentlyReplicatedBytes));
        blocking = unreplicatedBytes > 0
                && unreplicatedBytes + requestBytes > limitBytes
                && requestBytes > shared.freeBytes;
        return !blocking;
    }

    /** Whether a request waits for room. */
    public boolean isBlocking() {
        return blocking;
    }

    public void onStarted(int bytes) {
        unreplicatedBytes += bytes;
        shared.freeBytes -= bytes;
    }

    /** After this, a request that was not admitted must call {@link #admits} again. */
    public void onReplicated(int bytes, long nowMs) {
        blocking = false;
        advanceInterval(nowMs);
        unreplicatedBytes -= bytes;
        shared.freeBytes += bytes;
        bytesInThisInterval += bytes;
    }

    private void advanceInterval(long nowMs) {
        long current = Math.floorDiv(nowMs, INTERVAL_MS);
        if (current != intervalIndex) {
            bytesInLastInterval = current == intervalIndex + 1 ? bytesInThisInterval : 0;
            bytesInThisInterval = 0;
            intervalIndex = current;
        }
    }
}

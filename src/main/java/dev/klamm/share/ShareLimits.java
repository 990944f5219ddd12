package dev.klamm.share;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds what share consumers make a broker hold. Any thread may use it. */
public final class ShareLimits {
    private static final int HEAP_BYTES_PER_PARTITION = 16 * 1024;
    private static final int HEAP_BYTES_PER_SESSION_PARTITION = 4 * 1024;
    /** Where each record has a state of its own, it takes about a quarter of this. */
    private static final int HEAP_BYTES_PER_RECORD = 512;

    private final Semaphore sessions;
    private final Semaphore sessionPartitions;
    private final Semaphore loadedPartitions;
    private final AtomicLong recordsLeft;

    public ShareLimits(int maxSessions, long heapBytes) {
        sessions = new Semaphore(maxSessions);
        sessionPartitions = new Semaphore(Math.toIntExact(heapBytes / HEAP_BYTES_PER_SESSION_PARTITION));
        loadedPartitions = new Semaphore(Math.toIntExact(heapBytes / HEAP_BYTES_PER_PARTITION));
        recordsLeft = new AtomicLong(heapBytes / HEAP_BYTES_PER_RECORD);
    }

    public Semaphore sessions() {
        return sessions;
    }

    /** One permit for each partition of each session. */
    public Semaphore sessionPartitions() {
        return sessionPartitions;
    }

    Semaphore loadedPartitions() {
        return loadedPartitions;
    }

    /** Counts the delivered records in all windows. A negative number frees room. */
    void addRecords(long count) {
        if (count != 0) {
            recordsLeft.addAndGet(-count);
        }
    }

    boolean hasRoomForRecords() {
        return recordsLeft.get() > 0;
    }
}

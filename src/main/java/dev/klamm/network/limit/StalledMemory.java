package dev.klamm.network.limit;

import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * One event loop's memory that only clients can free: unread responses, and the small buffers that clients get even
 * when memory for requests is used up. Each connection has little of it, but connections are many. Above the limit, the
 * connections with the highest product of bytes and time stalled are closed. Making new connections wait instead would
 * let stalled clients block the broker.
 */
public final class StalledMemory {
    private final long limitBytes;
    private final LongSupplier clockNanos;
    private final Set<Share> stalled = new HashSet<>();
    private long totalBytes;

    public StalledMemory(long limitBytes, LongSupplier clockNanos) {
        this.limitBytes = limitBytes;
        this.clockNanos = clockNanos;
    }

    /** Never evicts the last connection, so that a response of any size can be sent. */
    private void makeRoom() {
        while (totalBytes > limitBytes && stalled.size() > 1) {
            long nowNanos = clockNanos.getAsLong();
            Share worst = stalled.stream()
                    .max(Comparator.comparingDouble(each -> (double) each.sizeBytes * (nowNanos - each.sinceNanos)))
                    .orElseThrow();
            worst.end();
            worst.evict.run();
        }
    }

    /** One connection's part. */
    public final class Share {
        private final Runnable evict;
        private long sizeBytes;
        private long sinceNanos;
        private boolean ended;

        public Share(Runnable evict) {
            this.evict = evict;
        }

        /** May evict any connection of the loop, this one too. */
        public void set(long newBytes) {
            if (newBytes == sizeBytes || ended) {
                return;
            }
            if (newBytes == 0) {
                stalled.remove(this);
            } else if (stalled.add(this) || newBytes < sizeBytes) {
                sinceNanos = clockNanos.getAsLong();
            }
            totalBytes += newBytes - sizeBytes;
            sizeBytes = newBytes;
            makeRoom();
        }

        /** Releases the share, and ignores later calls of {@link #set}. */
        public void end() {
            stalled.remove(this);
            totalBytes -= sizeBytes;
            sizeBytes = 0;
            ended = true;
        }
    }
}

package dev.klamm.network.limit;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The memory for requests that are larger than any client sends by default. They have a queue of their own, so that
 * ordinary requests never wait behind stalled huge ones. Each reserves its whole size, and so can always be read to its
 * end. All event loops share it, since one such request may take more than a loop's share.
 */
public final class HugeRequestMemory {
    private final long limitBytes;
    private final Set<Reservation> waiting = new LinkedHashSet<>();
    private long reservedBytes;

    public HugeRequestMemory(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** {@code onGranted} is called on any thread, and possibly at once. */
    public synchronized Reservation reserve(int sizeBytes, Runnable onGranted) {
        var reservation = new Reservation(sizeBytes, onGranted);
        waiting.add(reservation);
        grantWaiting();
        return reservation;
    }

    public synchronized int waitingCount() {
        return waiting.size();
    }

    public synchronized long reservedBytes() {
        return reservedBytes;
    }

    private void grantWaiting() {
        for (Iterator<Reservation> each = waiting.iterator(); each.hasNext(); ) {
            Reservation next = each.next();
            if (reservedBytes > 0 && reservedBytes + next.sizeBytes > limitBytes) {
                return;
            }
            each.remove();
            reservedBytes += next.sizeBytes;
            next.granted = true;
            next.onGranted.run();
        }
    }

    /** One request's memory, which is queued until it is granted. */
    public final class Reservation {
        private final int sizeBytes;
        private final Runnable onGranted;
        private volatile boolean granted;

        private Reservation(int sizeBytes, Runnable onGranted) {
            this.sizeBytes = sizeBytes;
            this.onGranted = onGranted;
        }

        public boolean isGranted() {
            return granted;
        }

        /** To be called once. */
        public void release() {
            synchronized (HugeRequestMemory.this) {
                if (!waiting.remove(this)) {
                    reservedBytes -= sizeBytes;
                }
                grantWaiting();
            }
        }
    }
}

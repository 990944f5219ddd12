package dev.klamm.network;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The memory for requests that are larger than any client sends by default. They have a line of their own, so that
 * however many of them stall, ordinary requests wait behind none. Each reserves all that it claims, and so can always be
 * finished. All event loops share it, since one such request may take more than a loop's share.
 */
final class HugeFrames {
    private final long limitBytes;
    private final Set<Ticket> line = new LinkedHashSet<>();
    private long reservedBytes;

    HugeFrames(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** @param onGranted called on any thread, and possibly at once */
    synchronized Ticket reserve(int sizeBytes, Runnable onGranted) {
        var ticket = new Ticket(sizeBytes, onGranted);
        line.add(ticket);
        callLine();
        return ticket;
    }

    synchronized int waitingCount() {
        return line.size();
    }

    synchronized long reservedBytes() {
        return reservedBytes;
    }

    private void callLine() {
        for (Iterator<Ticket> each = line.iterator(); each.hasNext(); ) {
            Ticket next = each.next();
            if (reservedBytes > 0 && reservedBytes + next.sizeBytes > limitBytes) {
                return;
            }
            each.remove();
            reservedBytes += next.sizeBytes;
            next.granted = true;
            next.onGranted.run();
        }
    }

    /** A place in line, and then the reservation. */
    final class Ticket {
        private final int sizeBytes;
        private final Runnable onGranted;
        private volatile boolean granted;

        private Ticket(int sizeBytes, Runnable onGranted) {
            this.sizeBytes = sizeBytes;
            this.onGranted = onGranted;
        }

        boolean isGranted() {
            return granted;
        }

        /** To be called once. */
        void giveBack() {
            synchronized (HugeFrames.this) {
                if (!line.remove(this)) {
                    reservedBytes -= sizeBytes;
                }
                callLine();
            }
        }
    }
}

package dev.klamm.metadata;

import java.util.Map;

/**
 * A lease is the time for which a broker may assume that no other has taken over its partitions. This class holds this
 * broker's own lease, and those that it grants as the controller. The controller's loop writes them, and any thread
 * reads them.
 *
 * <p>Each is a deadline on the monotonic clock, so after a pause of the process every thread sees at once that it has
 * expired. No timer has to fire first.
 */
public final class BrokerLeases {
    private volatile long ownUntilMs = Long.MIN_VALUE;
    private volatile Map<Integer, Long> grantedUntilMs = Map.of();

    public boolean isHeld(long nowMs) {
        return nowMs < ownUntilMs;
    }

    public void extendTo(long untilMs) {
        ownUntilMs = Math.max(ownUntilMs, untilMs);
    }

    /** Replaces all earlier grants. */
    public void grant(Map<Integer, Long> untilMsByBroker) {
        grantedUntilMs = Map.copyOf(untilMsByBroker);
    }

    /** What is left of that broker's lease, or 0 if this broker grants it none. */
    public long grantedMs(int brokerId, long nowMs) {
        return Math.max(0, grantedUntilMs.getOrDefault(brokerId, nowMs) - nowMs);
    }

    public void revokeAll() {
        ownUntilMs = Long.MIN_VALUE;
        grantedUntilMs = Map.of();
    }
}

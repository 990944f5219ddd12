package dev.klamm.metadata;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * What this broker knows of the pings that it sends and receives, from which it detects a link that works only one way.
 * The controller's loop records the sent pings, and network threads the received ones.
 */
public final class PingRecords {
    private record Received(long atMs, BooleanSupplier connectionIsOpen) {}

    private final Map<Integer, Received> lastReceived = new ConcurrentHashMap<>();
    private volatile Map<Integer, Long> unansweredMs = Map.of();
    private final Map<Integer, Long> callableAtMs = new ConcurrentHashMap<>();

    /** Sets how long each pinged broker has not responded. What is known of brokers not in the map is dropped. */
    public void setUnanswered(Map<Integer, Long> msByBroker) {
        unansweredMs = Map.copyOf(msByBroker);
        lastReceived.keySet().retainAll(msByBroker.keySet());
        callableAtMs.keySet().retainAll(msByBroker.keySet());
    }

    /** For how long that broker has not responded to this one's pings, or 0 if it is not pinged. */
    public long unansweredMs(int brokerId) {
        return unansweredMs.getOrDefault(brokerId, 0L);
    }

    public void onPing(int brokerId, long nowMs, BooleanSupplier connectionIsOpen) {
        if (unansweredMs.containsKey(brokerId)) {
            lastReceived.put(brokerId, new Received(nowMs, connectionIsOpen));
        }
    }

    /** Whether that broker has pinged this one since then, on a connection that is still open. */
    public boolean isPinging(int brokerId, long sinceMs) {
        Received last = lastReceived.get(brokerId);
        return last != null && last.atMs() >= sinceMs && last.connectionIsOpen().getAsBoolean();
    }

    /** That broker has said in a ping that it can reach its own advertised address. See {@code OneWayLinkDetector}. */
    public void onCallable(int brokerId, long nowMs) {
        if (unansweredMs.containsKey(brokerId)) {
            callableAtMs.put(brokerId, nowMs);
        }
    }

    public boolean wasCallableSince(int brokerId, long sinceMs) {
        return callableAtMs.getOrDefault(brokerId, Long.MIN_VALUE) >= sinceMs;
    }
}

package dev.klamm.metadata;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** This broker's id, cluster id, leases and broker epoch. Each registration in ZooKeeper gives a higher epoch. */
public final class BrokerIdentity {
    public static final long NO_EPOCH = -1;

    private final int id;
    private final String clusterId;
    private final CompletableFuture<Void> registered = new CompletableFuture<>();
    private final BrokerLeases leases = new BrokerLeases();
    private final PingRecords pings = new PingRecords();
    private volatile long epoch = NO_EPOCH;
    private volatile boolean stalled;

    public BrokerIdentity(int id, String clusterId) {
        this.id = id;
        this.clusterId = clusterId;
    }

    public int id() {
        return id;
    }

    public String clusterId() {
        return clusterId;
    }

    public long epoch() {
        return epoch;
    }

    public BrokerLeases leases() {
        return leases;
    }

    public PingRecords pings() {
        return pings;
    }

    /** Whether the watchdog finds the whole broker stalled, so that other brokers should take over its partitions. */
    public boolean isStalled() {
        return stalled;
    }

    public void setStalled(boolean now) {
        stalled = now;
    }

    public void onRegistered(long newEpoch) {
        epoch = newEpoch;
        registered.complete(null);
    }

    /** Completes once the first epoch is known. A controller's request may arrive before that. */
    public CompletionStage<Void> registered() {
        return registered;
    }

    /** Whether a controller's request carries the broker epoch of an earlier registration. */
    public boolean isStale(long addressedEpoch) {
        return addressedEpoch != NO_EPOCH && addressedEpoch < epoch;
    }
}

package dev.klamm.metadata;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Who this broker is. Its state changes, and so does its epoch: each registration in ZooKeeper gives a higher one. */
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

    /** Whether a part that the whole broker needs makes no progress, so that others should take its work. */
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

    /** Completes once the first epoch is known. The controller may see a registration before its owner does. */
    public CompletionStage<Void> registered() {
        return registered;
    }

    /** Whether a controller's request was meant for an earlier life of this broker. */
    public boolean isStale(long addressedEpoch) {
        return addressedEpoch != NO_EPOCH && addressedEpoch < epoch;
    }
}

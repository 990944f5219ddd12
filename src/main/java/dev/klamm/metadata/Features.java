package dev.klamm.metadata;

/**
 * The one switch for all that Kafka 3.9 could not read back: server-side assignment, transactions v2 and tiering. It also
 * replaces Kafka's defaults for durability with safer ones. It is on from birth in a cluster that Klamm created, and
 * never goes off again.
 */
public final class Features {
    private volatile boolean finalized;

    public boolean isFinalized() {
        return finalized;
    }

    public void onFinalized() {
        finalized = true;
    }
}

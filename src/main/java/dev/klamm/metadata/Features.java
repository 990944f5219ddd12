package dev.klamm.metadata;

/**
 * Whether the cluster is finalized, which enables all that Kafka 3.9 could not read back: server-side assignment,
 * transactions v2 and tiering. It also replaces Kafka's defaults for durability with safer ones. A cluster that Klamm
 * created is finalized from the start, and finalizing cannot be undone.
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

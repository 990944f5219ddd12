package dev.klamm.partition;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;

/** The broker's settings that every replica reads on its hot path. */
record ReplicaSettings(long lagMaxMs, boolean rackAwareReads, int maxDecompressedBytes) {
    static ReplicaSettings of(BrokerConfig config) {
        return new ReplicaSettings(
                config.get(Settings.REPLICA_LAG_TIME_MAX_MS),
                config.find(Settings.REPLICA_SELECTOR_CLASS).isPresent(),
                config.get(Settings.MESSAGE_MAX_DECOMPRESSED_BYTES));
    }
}

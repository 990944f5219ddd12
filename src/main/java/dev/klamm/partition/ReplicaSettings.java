package dev.klamm.partition;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.metadata.Features;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * The broker's settings that every replica reads on its hot path.
 *
 * @param flushesUnreplicated evaluated each time, since its default changes when the cluster is finalized
 */
record ReplicaSettings(
        long lagMaxMs, boolean rackAwareReads, int maxDecompressedBytes, BooleanSupplier flushesUnreplicated) {
    static ReplicaSettings of(BrokerConfig config, Features features) {
        Optional<Boolean> flushes = config.find(Settings.LOG_FLUSH_UNREPLICATED_WRITES);
        return new ReplicaSettings(
                config.get(Settings.REPLICA_LAG_TIME_MAX_MS),
                config.find(Settings.REPLICA_SELECTOR_CLASS).isPresent(),
                config.get(Settings.MESSAGE_MAX_DECOMPRESSED_BYTES),
                () -> flushes.orElse(features.isFinalized()));
    }
}

package dev.klamm.partition.isr;

import java.util.List;

/** The outcome of one attempt to store a {@link PendingIsrChange}. */
public sealed interface AlterPartitionResult {
    record Stored(List<Integer> isr, int partitionEpoch) implements AlterPartitionResult {}

    enum NotConfirmed implements AlterPartitionResult {
        /** The controller will store neither this attempt nor a delayed copy of it. */
        REFUSED,
        /** The stored state is newer, perhaps through an earlier attempt. */
        OUTDATED,
        /** No response, or an inconclusive error: the attempt may have been stored, or may yet be. */
        UNKNOWN
    }
}

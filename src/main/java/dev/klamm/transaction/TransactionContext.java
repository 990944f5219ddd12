package dev.klamm.transaction;

import dev.klamm.capacity.Capacity;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorWriter;

/** The world as one shard's transactions see it. */
record TransactionContext(
        TransactionConfig config,
        CoordinatorWriter writer,
        CoordinatorTimers timers,
        TransactionPeers cluster,
        TransactionMeters meters,
        Capacity capacity) {}

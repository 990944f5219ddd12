package dev.klamm.transaction;

import dev.klamm.capacity.Capacity;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorWriter;

/** The dependencies of one shard's transactions. */
record TransactionContext(
        TransactionCoordinator.Config config,
        CoordinatorWriter writer,
        CoordinatorTimers timers,
        TransactionPeers cluster,
        TransactionMeters meters,
        Capacity capacity) {}

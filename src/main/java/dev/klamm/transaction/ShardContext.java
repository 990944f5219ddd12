package dev.klamm.transaction;

import dev.klamm.capacity.Capacity;
import dev.klamm.coordinator.Alarms;
import dev.klamm.coordinator.Journal;

/** The world as one shard's transactions see it. */
record ShardContext(
        TransactionConfig config,
        Journal journal,
        Alarms alarms,
        Surroundings cluster,
        TransactionMeters meters,
        Capacity capacity) {}

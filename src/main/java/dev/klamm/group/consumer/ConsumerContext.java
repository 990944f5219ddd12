package dev.klamm.group.consumer;

import dev.klamm.coordinator.Alarms;
import dev.klamm.coordinator.Journal;
import dev.klamm.coordinator.StateRecord;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** All that a group may touch besides its own state. {@code write} behaves as {@link Journal#write} does. */
public record ConsumerContext(
        ConsumerRules rules,
        Supplier<Topics> topics,
        Alarms alarms,
        BiConsumer<List<StateRecord>, Journal.Completion> write) {}

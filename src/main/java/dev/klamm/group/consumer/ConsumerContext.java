package dev.klamm.group.consumer;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorWriter;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** The dependencies of a {@link ConsumerGroup}. {@code write} behaves as {@link CoordinatorWriter#write} does. */
public record ConsumerContext(
        ConsumerGroupConfig config,
        Supplier<AssignableTopics> topics,
        CoordinatorTimers timers,
        BiConsumer<List<CoordinatorRecord>, CoordinatorWriter.Completion> write) {}

package dev.klamm.group;

import dev.klamm.coordinator.Alarms;
import dev.klamm.coordinator.Journal;
import dev.klamm.group.consumer.Topics;
import java.util.UUID;
import java.util.function.Supplier;

/** All that the groups of one shard may touch besides their own state. {@code uuids} makes member ids unique. */
record ShardContext(
        GroupConfig config,
        Journal journal,
        Alarms alarms,
        Supplier<Topics> topics,
        TopicRegistry registry,
        Supplier<UUID> uuids,
        GroupLimits limits) {}

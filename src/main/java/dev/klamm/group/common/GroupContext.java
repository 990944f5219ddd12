package dev.klamm.group.common;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.share.state.ShareStateStore;
import java.util.UUID;
import java.util.function.Supplier;

/** The dependencies of one shard's groups. {@code uuids} makes member ids unique. */
public record GroupContext(
        GroupConfig config,
        CoordinatorWriter writer,
        CoordinatorTimers timers,
        Supplier<AssignableTopics> topics,
        TopicRegistry registry,
        Supplier<UUID> uuids,
        GroupLimits limits,
        Supplier<ShareStateStore> shareStates) {}

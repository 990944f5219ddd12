package dev.klamm.api.streams;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.StreamsGroups;
import dev.klamm.metadata.Features;
import dev.klamm.protocol.Apis;

/** Registers this package's handlers. */
public final class StreamsHandlers {
    private StreamsHandlers() {}

    public static void register(
            HandlerRegistry registry, GroupCoordinator coordinator, Features features, TopicAdmin admin) {
        var groups = new StreamsGroups(coordinator);
        registry.add(Apis.STREAMS_GROUP_HEARTBEAT, new StreamsGroupHeartbeatHandler(groups, features, admin));
        registry.add(Apis.STREAMS_GROUP_DESCRIBE, new StreamsGroupDescribeHandler(groups));
        registry.add(Apis.STREAMS_GROUP_TOPOLOGY_DESCRIPTION_UPDATE, new TopologyDescriptionUpdateHandler());
    }
}

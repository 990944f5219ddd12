package dev.klamm.api.group;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.legacy.OldClients;
import dev.klamm.api.legacy.ZooKeeperOffsets;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.consumer.TopicVisibility;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.function.Function;

/** Registers this package's handlers. */
public final class GroupHandlers {
    private GroupHandlers() {}

    /** {@code createTopic} creates an internal topic, and completes once its leaders are known. */
    public static void register(
            HandlerRegistry registry,
            BrokerConfig config,
            MetadataCache metadata,
            Features features,
            GroupCoordinator coordinator,
            ZooKeeperOffsets oldOffsets,
            Function<String, Future<Void>> createTopic,
            Function<ClientConnection, TopicVisibility> visibility) {
        int maxMetadataLength = config.get(Settings.OFFSET_METADATA_MAX_BYTES);
        registry.add(Apis.FIND_COORDINATOR, new FindCoordinatorHandler(metadata, features, createTopic));
        registry.add(Apis.JOIN_GROUP, new JoinGroupHandler(coordinator));
        registry.add(Apis.SYNC_GROUP, new SyncGroupHandler(coordinator));
        registry.add(Apis.HEARTBEAT, new HeartbeatHandler(coordinator));
        registry.add(Apis.LEAVE_GROUP, new LeaveGroupHandler(coordinator));
        registry.add(
                Apis.OFFSET_COMMIT,
                OldClients.commit(new OffsetCommitHandler(coordinator, metadata, maxMetadataLength), oldOffsets));
        registry.add(Apis.TXN_OFFSET_COMMIT, new TxnOffsetCommitHandler(coordinator, metadata, maxMetadataLength));
        registry.add(
                Apis.CONSUMER_GROUP_HEARTBEAT, new ConsumerGroupHeartbeatHandler(coordinator, features, visibility));
        registry.add(Apis.CONSUMER_GROUP_DESCRIBE, new ConsumerGroupDescribeHandler(coordinator));
        registry.add(
                Apis.OFFSET_FETCH, OldClients.fetchOffsets(new OffsetFetchHandler(coordinator, metadata), oldOffsets));
        registry.add(Apis.OFFSET_DELETE, new OffsetDeleteHandler(coordinator, metadata));
        registry.add(Apis.LIST_GROUPS, new ListGroupsHandler(coordinator));
        registry.add(Apis.DESCRIBE_GROUPS, new DescribeGroupsHandler(coordinator));
        registry.add(Apis.DELETE_GROUPS, new DeleteGroupsHandler(coordinator));
        registry.add(Apis.COPY_OFFSETS, new CopyOffsetsHandler(coordinator));
    }

    /** In Kafka's format, with a leading slash. */
    public static String clientHost(RequestContext context) {
        return "/" + context.connection().remoteAddress().getAddress().getHostAddress();
    }
}

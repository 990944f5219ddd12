package dev.klamm.api.group;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.consumer.Sight;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/** The handlers of this package, for the broker to serve. */
public final class GroupHandlers {
    private GroupHandlers() {}

    /** {@code createTopic} creates an internal topic, and completes once its leaders are known. */
    public static List<RequestHandler<?, ?>> all(
            BrokerConfig config,
            MetadataCache metadata,
            Features features,
            GroupCoordinator coordinator,
            Function<String, Future<Void>> createTopic,
            Function<ClientConnection, Sight> sights) {
        int maxMetadataLength = config.get(Settings.OFFSET_METADATA_MAX_BYTES);
        return List.of(
                new FindCoordinatorHandler(metadata, createTopic),
                new JoinGroupHandler(coordinator),
                new SyncGroupHandler(coordinator),
                new HeartbeatHandler(coordinator),
                new LeaveGroupHandler(coordinator),
                new OffsetCommitHandler(coordinator, metadata, maxMetadataLength),
                new TxnOffsetCommitHandler(coordinator, metadata, maxMetadataLength),
                new ConsumerGroupHeartbeatHandler(coordinator, features, sights),
                new ConsumerGroupDescribeHandler(coordinator),
                new OffsetFetchHandler(coordinator, metadata),
                new OffsetDeleteHandler(coordinator, metadata),
                new ListGroupsHandler(coordinator),
                new DescribeGroupsHandler(coordinator),
                new DeleteGroupsHandler(coordinator));
    }

    /** In the form that Kafka shows. */
    static String clientHost(RequestContext context) {
        return "/" + context.connection().remoteAddress().getAddress().getHostAddress();
    }
}

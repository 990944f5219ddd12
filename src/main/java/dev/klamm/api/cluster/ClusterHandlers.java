package dev.klamm.api.cluster;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/** Registers this package's handlers. They come last, because ApiVersions has to know all the others. */
public final class ClusterHandlers {
    private ClusterHandlers() {}

    /** {@code autoCreate} creates a topic with the defaults, and completes once it has leaders. */
    public static void register(
            HandlerRegistry registry,
            BrokerConfig config,
            BrokerIdentity identity,
            MetadataCache metadata,
            Features features,
            Function<String, Future<Void>> autoCreate) {
        boolean createsOnDemand = config.get(Settings.AUTO_CREATE_TOPICS_ENABLE);
        Function<String, Future<Void>> onDemand =
                topic -> topic.equals(InternalTopic.SHARE_GROUP_STATE) && !features.isFinalized()
                        ? Future.failedFuture(Errors.UNKNOWN_TOPIC_OR_PARTITION.exception())
                        : autoCreate.apply(topic);
        registry.add(Apis.METADATA, new MetadataHandler(metadata, identity, createsOnDemand ? onDemand : null));
        registry.add(Apis.DESCRIBE_CLUSTER, new DescribeClusterHandler(metadata, identity.clusterId()));
        registry.add(
                Apis.DESCRIBE_TOPIC_PARTITIONS,
                new DescribeTopicPartitionsHandler(metadata, config.get(Settings.MAX_REQUEST_PARTITION_SIZE_LIMIT)));
        registry.add(Apis.UPDATE_METADATA, new UpdateMetadataHandler(metadata, identity));
        registry.add(Apis.API_VERSIONS, new ApiVersionsHandler(registry.bindings(), identity, features));
    }
}

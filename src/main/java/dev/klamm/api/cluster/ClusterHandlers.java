package dev.klamm.api.cluster;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.RequestHandler;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Builds this package's handlers. They come last, because ApiVersions has to know all the others. */
public final class ClusterHandlers {
    private ClusterHandlers() {}

    /**
     * Returns the other handlers together with these.
     *
     * @param autoCreate creates a topic with the defaults, and completes once it has leaders
     */
    public static List<RequestHandler<?, ?>> addTo(
            List<? extends RequestHandler<?, ?>> others,
            BrokerConfig config,
            BrokerIdentity identity,
            MetadataCache metadata,
            Features features,
            Function<String, Future<Void>> autoCreate) {
        boolean createsOnDemand = config.get(Settings.AUTO_CREATE_TOPICS_ENABLE);

        var all = new ArrayList<RequestHandler<?, ?>>(others);
        all.add(new MetadataHandler(metadata, identity, createsOnDemand ? autoCreate : null));
        all.add(new DescribeClusterHandler(metadata, identity.clusterId()));
        all.add(new DescribeTopicPartitionsHandler(metadata, config.get(Settings.MAX_REQUEST_PARTITION_SIZE_LIMIT)));
        all.add(new UpdateMetadataHandler(metadata, identity));
        all.add(new ApiVersionsHandler(all, identity, features));
        return List.copyOf(all);
    }
}

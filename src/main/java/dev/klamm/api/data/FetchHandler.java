package dev.klamm.api.data;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.metrics.TopicTraffic;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.Partitions;
import io.vertx.core.Future;
import java.util.concurrent.Semaphore;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;

/** Serves consumers and followers, through the fetch sessions of their connections. */
public final class FetchHandler implements ApiHandler<FetchRequestData, FetchResponseData> {
    private final Partitions partitions;
    private final MetadataCache metadata;
    private final TopicTraffic traffic;
    private final int maxResponseBytes;
    private final int maxPartitions;
    private final Semaphore sessionSlots;

    public FetchHandler(BrokerConfig config, Partitions partitions, MetadataCache metadata, TopicTraffic traffic) {
        this.partitions = partitions;
        this.metadata = metadata;
        this.traffic = traffic;
        this.maxResponseBytes = config.get(Settings.FETCH_MAX_BYTES);
        this.maxPartitions = config.get(Settings.MAX_REQUEST_PARTITIONS);
        this.sessionSlots = new Semaphore(config.get(Settings.MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS));
    }

    @Override
    public Future<FetchResponseData> authorize(
            FetchRequestData request, AccessContext<FetchRequestData, FetchResponseData> access) {
        return FetchAuthorization.authorize(request, access);
    }

    @Override
    public Future<FetchResponseData> handle(FetchRequestData request, RequestContext context) {
        var params =
                FetchParams.of(request, context.version(), context.connection().listenerName(), maxResponseBytes);
        Future<FetchResponseData> response = context.connection()
                .attachment(
                        FetchSessions.class, () -> new FetchSessions(partitions, metadata, sessionSlots, maxPartitions))
                .fetch(request, params, context.isThrottled());
        return params.reader().isFollower() ? response : response.map(this::counted);
    }

    private FetchResponseData counted(FetchResponseData response) {
        for (FetchResponseData.FetchableTopicResponse topic : response.responses()) {
            int sizeBytes = 0;
            for (FetchResponseData.PartitionData partition : topic.partitions()) {
                sizeBytes +=
                        partition.records() == null ? 0 : partition.records().sizeInBytes();
            }
            if (sizeBytes > 0) {
                TopicInfo byId = metadata.image().topic(topic.topicId());
                traffic.onFetched(byId == null ? topic.topic() : byId.name(), sizeBytes);
            }
        }
        return response;
    }
}

package dev.klamm.api.data;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static dev.klamm.api.data.FetchSessions.CLOSING_EPOCH;
import static dev.klamm.api.data.FetchSessions.OPENING_EPOCH;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.metrics.ClientTraffic;
import dev.klamm.metrics.TopicTraffic;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.Partitions;
import dev.klamm.security.acl.AccessRights;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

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

    /**
     * Requires Read on each topic, or ClusterAction for a follower. A fetch session keeps reading topics that its
     * requests no longer name, so it may hold only authorized topics. Once one is denied, an incremental fetch gets
     * FETCH_SESSION_ID_NOT_FOUND. The client then sends a full fetch, where each topic is checked.
     */
    @Override
    public Future<FetchResponseData> authorize(
            FetchRequestData request, AccessContext<FetchRequestData, FetchResponseData> access) {
        SessionTopics session = access.context().connection().attachment(SessionTopics.class, SessionTopics::new);
        boolean full = request.sessionEpoch() == OPENING_EPOCH || request.sessionEpoch() == CLOSING_EPOCH;
        boolean follower = Math.max(request.replicaId(), request.replicaState().replicaId()) >= 0;
        if (follower && access.mayOnCluster(CLUSTER_ACTION)) {
            session.end();
            return access.proceed(request);
        }
        if (full) {
            session.begin(access.rights());
        }
        boolean byId = access.version() >= FetchCursor.FIRST_VERSION_WITH_TOPIC_IDS;
        List<FetchableTopicResponse> refused = removeRefused(
                request.topics(),
                topic -> follower
                        ? TOPIC_AUTHORIZATION_FAILED
                        : session.admit(access.topicName(byId, topic.topic(), topic.topicId()), access),
                FetchHandler::refusal);
        if (!follower && refused.isEmpty() && (full || session.isStillAllowed(access.rights()))) {
            return access.proceed(request);
        }
        session.end();
        if (!full) {
            return succeededFuture(new FetchResponseData().setErrorCode(Errors.FETCH_SESSION_ID_NOT_FOUND.code()));
        }
        return access.proceed(request.setSessionEpoch(CLOSING_EPOCH))
                .map(response -> response.setResponses(concat(response.responses(), refused)));
    }

    private static FetchableTopicResponse refusal(FetchTopic topic, Errors error) {
        return new FetchableTopicResponse()
                .setTopic(topic.topic())
                .setTopicId(topic.topicId())
                .setPartitions(mapEach(
                        topic.partitions(),
                        partition -> new FetchResponseData.PartitionData()
                                .setPartitionIndex(partition.partition())
                                .setErrorCode(error.code())
                                .setHighWatermark(-1)
                                .setRecords(MemoryRecords.EMPTY)));
    }

    @Override
    public Future<FetchResponseData> handle(FetchRequestData request, RequestContext context) {
        var params =
                FetchParams.of(request, context.version(), context.connection().listenerName(), maxResponseBytes);
        Future<FetchResponseData> response = context.connection()
                .attachment(
                        FetchSessions.class, () -> new FetchSessions(partitions, metadata, sessionSlots, maxPartitions))
                .fetch(request, params, context.isThrottled());
        return params.reader().isFollower() ? response : response.map(data -> recordBytesOut(data, context));
    }

    private FetchResponseData recordBytesOut(FetchResponseData response, RequestContext context) {
        ClientTraffic.Counts client = context.connection().trafficOf(context.clientId());
        if (client == null) {
            return response; // A dashboard is no consumer.
        }
        for (FetchResponseData.FetchableTopicResponse topic : response.responses()) {
            int sizeBytes = 0;
            for (FetchResponseData.PartitionData partition : topic.partitions()) {
                sizeBytes +=
                        partition.records() == null ? 0 : partition.records().sizeInBytes();
            }
            if (sizeBytes > 0) {
                TopicInfo byId = metadata.image().topic(topic.topicId());
                traffic.onFetched(byId == null ? topic.topic() : byId.name(), sizeBytes);
                client.bytesOut().add(sizeBytes);
            }
        }
        return response;
    }

    /** The topics that a consumer has put into its connection's session. */
    private static final class SessionTopics implements ClientConnection.Attachment {
        /** Topics that the client has removed stay in the set. Past this many, the session is ended to clear it. */
        private static final int MAX_TOPICS = 10_000;

        private final Set<String> topics = new HashSet<>();

        /**
         * The rights with which the topics were checked. Null while there is no session that a consumer may continue.
         */
        private @Nullable AccessRights rights;

        private long aclVersion;

        void begin(AccessRights current) {
            topics.clear();
            rights = current;
            aclVersion = current.version();
        }

        Errors admit(@Nullable String topic, AccessContext<?, ?> access) {
            Errors error = access.checkTopic(READ, topic);
            if (error == Errors.NONE && rights != null) {
                topics.add(topic);
            }
            return error;
        }

        boolean isStillAllowed(AccessRights current) {
            if (!current.equals(rights) || topics.size() > MAX_TOPICS) {
                return false;
            }
            long checkedVersion = aclVersion;
            aclVersion = current.version();
            return aclVersion == checkedVersion || topics.stream().allMatch(topic -> current.allow(READ, TOPIC, topic));
        }

        void end() {
            topics.clear();
            rights = null;
        }

        @Override
        public void onConnectionClosed() {}
    }
}

package dev.klamm.api.cluster;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Describes brokers and topics, and auto-creates missing topics where that is enabled. */
final class MetadataHandler implements ApiHandler<MetadataRequestData, MetadataResponseData> {
    /** Long enough for a first produce to need no retry, and well below a client's request timeout. */
    private static final long CREATION_WAIT_MS = 2_000;
    /** Further topics are created when the client retries. */
    private static final int MAX_CREATIONS_PER_REQUEST = 100;

    private static final short FIRST_VERSION_BY_ID = 12;

    private final MetadataCache metadata;
    private final BrokerIdentity self;
    private final @Nullable Function<String, Future<Void>> autoCreate;

    /** @param autoCreate null where topics are not to be created on demand */
    MetadataHandler(MetadataCache metadata, BrokerIdentity self, @Nullable Function<String, Future<Void>> autoCreate) {
        this.metadata = metadata;
        this.self = self;
        this.autoCreate = autoCreate;
    }

    @Override
    public Future<MetadataResponseData> authorize(
            MetadataRequestData request, AccessContext<MetadataRequestData, MetadataResponseData> access) {
        return MetadataAuthorization.authorize(request, access, autoCreate != null);
    }

    @Override
    public Future<MetadataResponseData> handle(MetadataRequestData request, RequestContext context) {
        if (self.isStalled() && metadata.image().brokers().size() > 1) {
            // The controller sends a failed broker no updates, and a client tries another only if this connection
            // closes.
            context.connection().close("the broker has stalled, and its metadata may be out of date");
        }
        return ListenerClusterView.of(metadata, context.connection()).compose(view -> {
            List<MetadataRequestTopic> topics = request.topics();
            boolean all = topics == null || (topics.isEmpty() && context.version() == 0);
            if (!all && !namesAnyById(topics)) {
                return describeByName(view, request, context);
            }
            var builder = new MetadataResponseBuilder(view, self.clusterId(), request, context.version());
            if (all) {
                view.image().topics().forEach(builder::add);
            } else if (context.version() >= FIRST_VERSION_BY_ID) {
                addById(topics, view, builder);
            } else {
                topics.forEach(topic -> builder.addEntry(
                        Objects.requireNonNullElse(topic.name(), ""), topic.topicId(), Errors.INVALID_REQUEST));
            }
            return Future.succeededFuture(builder.response());
        });
    }

    static boolean namesAnyById(List<MetadataRequestTopic> topics) {
        for (MetadataRequestTopic topic : topics) {
            if (topic.name() == null || !topic.topicId().equals(Uuid.ZERO_UUID)) {
                return true;
            }
        }
        return false;
    }

    /** As in Kafka, once a request has any topic id, its topic names are ignored. */
    private static void addById(
            List<MetadataRequestTopic> topics, ListenerClusterView view, MetadataResponseBuilder builder) {
        topics.stream()
                .filter(asked -> asked.name() == null || !asked.topicId().equals(Uuid.ZERO_UUID))
                .map(MetadataRequestTopic::topicId)
                .distinct()
                .forEach(id -> {
                    TopicInfo topic = view.image().topic(id);
                    if (topic == null) {
                        builder.addEntry(null, id, Errors.UNKNOWN_TOPIC_ID);
                    } else {
                        builder.add(topic);
                    }
                });
    }

    private Future<MetadataResponseData> describeByName(
            ListenerClusterView view, MetadataRequestData request, RequestContext context) {
        Set<String> names = new LinkedHashSet<>();
        request.topics().forEach(topic -> names.add(topic.name()));
        Map<String, Future<Void>> creations = request.allowAutoTopicCreation() ? createMissing(names, view) : Map.of();
        return awaitCreations(creations, context).map(ignored -> {
            var now = new ListenerClusterView(metadata.image(), view.listener());
            var builder = new MetadataResponseBuilder(now, self.clusterId(), request, context.version());
            for (String name : names) {
                TopicInfo topic = now.image().topic(name);
                Future<Void> creation = creations.get(name);
                if (topic != null) {
                    builder.add(topic);
                } else {
                    builder.addEntry(name, Uuid.ZERO_UUID, creation == null ? now.absenceOf(name) : errorOf(creation));
                }
            }
            return builder.response();
        });
    }

    private Map<String, Future<Void>> createMissing(Set<String> names, ListenerClusterView view) {
        var creations = new HashMap<String, Future<Void>>();
        for (String name : names) {
            if (autoCreate != null
                    && view.image().topic(name) == null
                    && view.absenceOf(name) == Errors.UNKNOWN_TOPIC_OR_PARTITION) {
                boolean deferred = creations.size() >= MAX_CREATIONS_PER_REQUEST;
                creations.put(name, deferred ? Future.succeededFuture() : autoCreate.apply(name));
            }
        }
        return creations;
    }

    /** Succeeds when all creations have succeeded or failed, or after {@link #CREATION_WAIT_MS}. */
    private static Future<?> awaitCreations(Map<String, Future<Void>> creations, RequestContext context) {
        if (creations.isEmpty()) {
            return Future.succeededFuture();
        }
        var ended = new CompletableFuture<Boolean>();
        Future.join(List.copyOf(creations.values())).onComplete(outcome -> ended.complete(true));
        return Future.fromCompletionStage(ended, context.connection().context())
                .timeout(CREATION_WAIT_MS, TimeUnit.MILLISECONDS)
                .otherwise(false);
    }

    /** Passes on a creation's error only if a retry cannot fix it. Otherwise the client is told to retry. */
    private static Errors errorOf(Future<Void> creation) {
        if (creation.cause() instanceof UnknownTopicOrPartitionException) {
            return Errors.UNKNOWN_TOPIC_OR_PARTITION; // A topic that is never created on demand.
        }
        return creation.cause() instanceof ApiException refusal
                        && !(refusal instanceof RetriableException || refusal instanceof TopicExistsException)
                ? Errors.forException(refusal)
                : Errors.LEADER_NOT_AVAILABLE;
    }
}

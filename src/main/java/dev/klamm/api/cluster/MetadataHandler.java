package dev.klamm.api.cluster;

import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.ArrayList;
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
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Describes brokers and topics. Missing topics are created with {@code autoCreate}, unless that is null. */
record MetadataHandler(
        MetadataCache metadata,
        BrokerIdentity self,
        @Nullable Function<String, Future<Void>> autoCreate)
        implements ApiHandler<MetadataRequestData, MetadataResponseData> {
    /** Long enough for a first produce to need no retry, and well below a client's request timeout. */
    private static final long CREATION_WAIT_MS = 2_000;
    /** A request's further missing topics get LEADER_NOT_AVAILABLE, and are created when the client retries. */
    private static final int MAX_CREATIONS_PER_REQUEST = 100;

    private static final short FIRST_VERSION_BY_ID = 12;

    /** Requires Describe on each topic, and Create to auto-create one. Without Describe, existence is not revealed. */
    @Override
    public Future<MetadataResponseData> authorize(
            MetadataRequestData request, AccessContext<MetadataRequestData, MetadataResponseData> access) {
        List<MetadataRequestTopic> asked = request.topics();
        Future<MetadataResponseData> pending;
        if (asked == null || (asked.isEmpty() && access.version() == 0)) {
            pending = access.proceed(request).map(response -> {
                response.topics().removeIf(topic -> !access.isVisible(TOPIC, topic.name()));
                return response;
            });
        } else if (namesAnyById(asked)) {
            pending = access.proceed(request.setAllowAutoTopicCreation(false))
                    .map(response -> refuseUnauthorizedIds(response, access));
        } else {
            pending = authorizeByName(request, access);
        }
        return pending.map(response -> withOperations(request, response, access));
    }

    private static MetadataResponseData refuseUnauthorizedIds(
            MetadataResponseData response, AccessContext<?, ?> access) {
        response.topics()
                .addAll(removeRefused(
                        response.topics(),
                        topic -> topic.errorCode() == 0 ? access.checkTopic(DESCRIBE, topic.name()) : Errors.NONE,
                        (topic, error) -> refusal(null).setTopicId(topic.topicId())));
        return response;
    }

    /** Handles the request twice: to find the missing topics, and then to create those that the caller may. */
    private Future<MetadataResponseData> authorizeByName(
            MetadataRequestData request, AccessContext<MetadataRequestData, MetadataResponseData> access) {
        boolean autoCreates = autoCreate != null && request.allowAutoTopicCreation();
        request.setTopics(new ArrayList<>(new LinkedHashSet<>(request.topics())))
                .setAllowAutoTopicCreation(false);
        List<MetadataResponseTopic> refused = removeRefused(
                request.topics(),
                topic -> access.checkTopic(DESCRIBE, topic.name()),
                (topic, error) -> refusal(topic.name()));
        return access.proceed(request)
                .compose(response -> {
                    if (request.topics().isEmpty()) {
                        response.topics().clear(); // In version 0, an empty list means all topics.
                    }
                    return autoCreates ? authorizeCreations(request, response, access) : succeededFuture(response);
                })
                .map(response -> {
                    response.topics().addAll(refused);
                    return response;
                });
    }

    private static Future<MetadataResponseData> authorizeCreations(
            MetadataRequestData request,
            MetadataResponseData response,
            AccessContext<MetadataRequestData, MetadataResponseData> access) {
        List<MetadataRequestTopic> creatable = new ArrayList<>();
        for (MetadataResponseTopic topic : response.topics()) {
            if (topic.errorCode() != Errors.UNKNOWN_TOPIC_OR_PARTITION.code()) {
                continue;
            }
            if (access.mayCreate(topic.name())) {
                creatable.add(new MetadataRequestTopic().setName(topic.name()));
            } else {
                topic.setErrorCode(TOPIC_AUTHORIZATION_FAILED.code());
            }
        }
        if (creatable.isEmpty()) {
            return succeededFuture(response);
        }
        response.topics().removeIf(topic -> topic.errorCode() == Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
        return access.proceed(request.setTopics(creatable).setAllowAutoTopicCreation(true))
                .map(later -> {
                    response.topics().forEach(topic -> later.topics().add(topic.duplicate()));
                    return later;
                });
    }

    private static MetadataResponseData withOperations(
            MetadataRequestData request, MetadataResponseData response, AccessContext<?, ?> access) {
        if (request.includeClusterAuthorizedOperations()) {
            response.setClusterAuthorizedOperations(access.clusterOperations());
        }
        if (request.includeTopicAuthorizedOperations()) {
            response.topics().stream()
                    .filter(topic -> topic.errorCode() != TOPIC_AUTHORIZATION_FAILED.code())
                    .forEach(topic -> topic.setTopicAuthorizedOperations(
                            topic.name() == null
                                    ? Integer.MIN_VALUE
                                    : access.rights().operationsOn(TOPIC, topic.name())));
        }
        return response;
    }

    private static MetadataResponseTopic refusal(@Nullable String name) {
        return new MetadataResponseTopic().setName(name).setErrorCode(TOPIC_AUTHORIZATION_FAILED.code());
    }

    @Override
    public Future<MetadataResponseData> handle(MetadataRequestData request, RequestContext context) {
        if (self.isStalled() && metadata.image().brokers().size() > 1) {
            // A stalled broker gets no metadata updates, and a client tries another only if this connection closes.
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

    private static boolean namesAnyById(List<MetadataRequestTopic> topics) {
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
                    builder.addEntry(
                            name,
                            Uuid.ZERO_UUID,
                            creation == null ? now.errorForMissingTopic(name) : errorOf(creation));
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
                    && view.errorForMissingTopic(name) == Errors.UNKNOWN_TOPIC_OR_PARTITION) {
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

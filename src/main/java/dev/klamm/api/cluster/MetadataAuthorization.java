package dev.klamm.api.cluster;

import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Requires Describe on each topic, and Create to auto-create one. Without Describe, existence is not revealed. */
final class MetadataAuthorization {
    private MetadataAuthorization() {}

    static Future<MetadataResponseData> authorize(
            MetadataRequestData request,
            AccessContext<MetadataRequestData, MetadataResponseData> access,
            boolean createsOnDemand) {
        List<MetadataRequestTopic> asked = request.topics();
        Future<MetadataResponseData> pending;
        if (asked == null || (asked.isEmpty() && access.version() == 0)) {
            pending = access.proceed(request).map(response -> {
                response.topics().removeIf(topic -> !access.isVisible(TOPIC, topic.name()));
                return response;
            });
        } else if (MetadataHandler.namesAnyById(asked)) {
            pending = access.proceed(request.setAllowAutoTopicCreation(false))
                    .map(response -> hideNames(response, access));
        } else {
            pending = byName(request, access, createsOnDemand);
        }
        return pending.map(response -> withOperations(request, response, access));
    }

    private static MetadataResponseData hideNames(MetadataResponseData response, AccessContext<?, ?> access) {
        response.topics()
                .addAll(removeRefused(
                        response.topics(),
                        topic -> topic.errorCode() == 0 ? access.checkTopic(DESCRIBE, topic.name()) : Errors.NONE,
                        (topic, error) -> refusal(null).setTopicId(topic.topicId())));
        return response;
    }

    /**
     * Calls the handler twice: without auto-creation to find the missing topics, then for those that may be created.
     */
    private static Future<MetadataResponseData> byName(
            MetadataRequestData request,
            AccessContext<MetadataRequestData, MetadataResponseData> access,
            boolean createsOnDemand) {
        boolean creates = createsOnDemand && request.allowAutoTopicCreation();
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
                    return creates ? createMissing(request, response, access) : succeededFuture(response);
                })
                .map(response -> {
                    response.topics().addAll(refused);
                    return response;
                });
    }

    private static Future<MetadataResponseData> createMissing(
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
}

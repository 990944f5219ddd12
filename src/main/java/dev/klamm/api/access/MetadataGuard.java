package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.takeOut;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.security.acl.Rights;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Describe on each topic, and Create for one that is made on demand. A hidden topic and a missing one look the same. */
record MetadataGuard(boolean createsOnDemand) implements Guard<MetadataRequestData, MetadataResponseData> {
    @Override
    public Future<MetadataResponseData> decide(
            MetadataRequestData request, Visit<MetadataRequestData, MetadataResponseData> visit) {
        List<MetadataRequestTopic> asked = request.topics();
        Future<MetadataResponseData> answer;
        if (asked == null || (asked.isEmpty() && visit.version() == 0)) {
            answer = visit.pass(request).map(response -> {
                response.topics().removeIf(topic -> !visit.sees(TOPIC, topic.name()));
                return response;
            });
        } else if (asked.stream()
                .anyMatch(topic -> topic.name() == null || !topic.topicId().equals(Uuid.ZERO_UUID))) {
            answer = visit.pass(request.setAllowAutoTopicCreation(false)).map(response -> hideNames(response, visit));
        } else {
            answer = byName(request, visit);
        }
        return answer.map(response -> withOperations(request, response, visit.rights()));
    }

    private static MetadataResponseData hideNames(MetadataResponseData response, Visit<?, ?> visit) {
        response.topics()
                .addAll(takeOut(
                        response.topics(),
                        topic -> topic.errorCode() == 0 ? visit.objection(DESCRIBE, topic.name()) : Errors.NONE,
                        (topic, error) -> refusal(null).setTopicId(topic.topicId())));
        return response;
    }

    /** Only the handler's answer shows which topics are missing, so creation is a second request. */
    private Future<MetadataResponseData> byName(
            MetadataRequestData request, Visit<MetadataRequestData, MetadataResponseData> visit) {
        boolean creates = createsOnDemand && request.allowAutoTopicCreation();
        request.setTopics(new ArrayList<>(new LinkedHashSet<>(request.topics())))
                .setAllowAutoTopicCreation(false);
        List<MetadataResponseTopic> refused = takeOut(
                request.topics(),
                topic -> visit.objection(DESCRIBE, topic.name()),
                (topic, error) -> refusal(topic.name()));
        return visit.pass(request)
                .compose(response -> {
                    if (request.topics().isEmpty()) {
                        response.topics().clear(); // To version 0, no topics means all.
                    }
                    return creates ? createMissing(request, response, visit) : succeededFuture(response);
                })
                .map(response -> {
                    response.topics().addAll(refused);
                    return response;
                });
    }

    private static Future<MetadataResponseData> createMissing(
            MetadataRequestData request,
            MetadataResponseData response,
            Visit<MetadataRequestData, MetadataResponseData> visit) {
        List<MetadataRequestTopic> creatable = new ArrayList<>();
        for (MetadataResponseTopic topic : response.topics()) {
            if (topic.errorCode() != Errors.UNKNOWN_TOPIC_OR_PARTITION.code()) {
                continue;
            }
            if (visit.mayCreate(topic.name())) {
                creatable.add(new MetadataRequestTopic().setName(topic.name()));
            } else {
                topic.setErrorCode(TOPIC_AUTHORIZATION_FAILED.code());
            }
        }
        if (creatable.isEmpty()) {
            return succeededFuture(response);
        }
        response.topics().removeIf(topic -> topic.errorCode() == Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
        return visit.pass(request.setTopics(creatable).setAllowAutoTopicCreation(true))
                .map(later -> {
                    response.topics().forEach(topic -> later.topics().add(topic.duplicate()));
                    return later;
                });
    }

    private static MetadataResponseData withOperations(
            MetadataRequestData request, MetadataResponseData response, Rights rights) {
        if (request.includeClusterAuthorizedOperations()) {
            response.setClusterAuthorizedOperations(ClusterGuards.operationsOnCluster(rights));
        }
        if (request.includeTopicAuthorizedOperations()) {
            response.topics().stream()
                    .filter(topic -> topic.errorCode() != TOPIC_AUTHORIZATION_FAILED.code())
                    .forEach(topic -> topic.setTopicAuthorizedOperations(
                            topic.name() == null ? Integer.MIN_VALUE : rights.operationsOn(TOPIC, topic.name())));
        }
        return response;
    }

    private static MetadataResponseTopic refusal(@Nullable String name) {
        return new MetadataResponseTopic().setName(name).setErrorCode(TOPIC_AUTHORIZATION_FAILED.code());
    }
}

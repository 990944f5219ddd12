package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.joined;
import static dev.klamm.api.access.Pieces.takeOut;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The requests that create, grow and delete topics. */
record TopicGuards(MetadataCache metadata) {
    static void declare(Guards guards, MetadataCache metadata) {
        var topics = new TopicGuards(metadata);
        guards.add(Apis.CREATE_TOPICS, topics::create);
        guards.add(Apis.DELETE_TOPICS, topics::delete);
        guards.add(Apis.CREATE_PARTITIONS, TopicGuards::grow);
    }

    private Future<CreateTopicsResponseData> create(
            CreateTopicsRequestData request, Visit<CreateTopicsRequestData, CreateTopicsResponseData> visit) {
        var refused = takeOut(
                request.topics(),
                topic -> visit.mayCreate(topic.name()) ? Errors.NONE : TOPIC_AUTHORIZATION_FAILED,
                (topic, error) -> new CreatableTopicResult()
                        .setName(topic.name())
                        .setErrorCode(error.code())
                        .setErrorMessage("Authorization failed.")
                        .setTopicConfigErrorCode(
                                visit.rights().allow(DESCRIBE_CONFIGS, TOPIC, topic.name()) ? 0 : error.code()));
        return (request.topics().isEmpty() ? succeededFuture(new CreateTopicsResponseData()) : visit.pass(request))
                .map(response -> {
                    response.topics().forEach(topic -> conceal(topic, visit));
                    response.topics().addAll(refused);
                    return response;
                });
    }

    private void conceal(CreatableTopicResult topic, Visit<?, ?> visit) {
        if (topic.errorCode() == 0 && !visit.rights().allow(DESCRIBE_CONFIGS, TOPIC, topic.name())) {
            topic.setTopicConfigErrorCode(TOPIC_AUTHORIZATION_FAILED.code())
                    .setConfigs(List.of())
                    .setNumPartitions(-1)
                    .setReplicationFactor((short) -1);
        } else if (topic.errorCode() == Errors.INVALID_TOPIC_EXCEPTION.code()
                && Topic.isValid(topic.name())
                && !visit.rights().isSuperUser()) {
            // The handler's message names the other topic.
            topic.setErrorMessage("This name cannot be used. Names must differ by more than dots and underscores.");
        }
    }

    private Future<DeleteTopicsResponseData> delete(
            DeleteTopicsRequestData request, Visit<DeleteTopicsRequestData, DeleteTopicsResponseData> visit) {
        var refused = joined(
                takeOut(
                        request.topicNames(),
                        name -> visit.objection(DELETE, name),
                        (name, error) ->
                                new DeletableTopicResult().setName(name).setErrorCode(error.code())),
                takeOut(request.topics(), topic -> visit.objection(DELETE, nameOf(topic)), (topic, error) -> {
                    String name = nameOf(topic);
                    return new DeletableTopicResult()
                            .setName(name != null && visit.sees(TOPIC, name) ? name : topic.name())
                            .setTopicId(topic.topicId())
                            .setErrorCode(error.code());
                }));
        return visit.pass(request).map(response -> {
            response.responses().addAll(refused);
            return response;
        });
    }

    /** The handler refuses an entry that has both a name and an id. */
    private @Nullable String nameOf(DeleteTopicState topic) {
        return Pieces.nameOf(metadata, topic.name() == null, topic.name(), topic.topicId());
    }

    private static Future<CreatePartitionsResponseData> grow(
            CreatePartitionsRequestData request,
            Visit<CreatePartitionsRequestData, CreatePartitionsResponseData> visit) {
        var refused = takeOut(
                request.topics(),
                topic -> visit.objection(ALTER, topic.name()),
                (topic, error) -> new CreatePartitionsTopicResult()
                        .setName(topic.name())
                        .setErrorCode(error.code())
                        .setErrorMessage(error.message()));
        return visit.pass(request).map(response -> response.setResults(joined(response.results(), refused)));
    }
}

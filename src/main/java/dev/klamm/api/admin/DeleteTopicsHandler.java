package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Handles DeleteTopics on any broker, controller or not. */
record DeleteTopicsHandler(TopicAdmin admin)
        implements AuditedHandler<DeleteTopicsRequestData, DeleteTopicsResponseData> {
    private static final short FIRST_VERSION_WITH_DELETION_DISABLED = 3;

    @Override
    public Future<DeleteTopicsResponseData> authorize(
            DeleteTopicsRequestData request, AccessContext<DeleteTopicsRequestData, DeleteTopicsResponseData> access) {
        var refused = concat(
                removeRefused(
                        request.topicNames(),
                        name -> access.checkTopic(DELETE, name),
                        (name, error) ->
                                new DeletableTopicResult().setName(name).setErrorCode(error.code())),
                removeRefused(
                        request.topics(), topic -> access.checkTopic(DELETE, nameOf(topic, access)), (topic, error) -> {
                            String name = nameOf(topic, access);
                            return new DeletableTopicResult()
                                    .setName(name != null && access.isVisible(TOPIC, name) ? name : topic.name())
                                    .setTopicId(topic.topicId())
                                    .setErrorCode(error.code());
                        }));
        return access.proceed(request).map(response -> {
            response.responses().addAll(refused);
            return response;
        });
    }

    @Override
    public void audit(DeleteTopicsRequestData request, DeleteTopicsResponseData response, AccessContext<?, ?> access) {
        for (var topic : response.responses()) {
            access.auditChange(topic.errorCode(), "Topic:" + (topic.name() == null ? topic.topicId() : topic.name()));
        }
    }

    /** An entry that has both a name and an id is refused later, by {@link #delete}. */
    private static @Nullable String nameOf(DeleteTopicState topic, AccessContext<?, ?> access) {
        return access.topicName(topic.name() == null, topic.name(), topic.topicId());
    }

    @Override
    public Future<DeleteTopicsResponseData> handle(DeleteTopicsRequestData request, RequestContext context) {
        Stream<DeleteTopicState> byName =
                request.topicNames().stream().map(name -> new DeleteTopicState().setName(name));
        List<Future<DeletableTopicResult>> results = Stream.concat(byName, request.topics().stream())
                .distinct()
                .map(topic -> delete(topic, request.timeoutMs())
                        .otherwise(failure -> refused(topic, failure, context.version())))
                .toList();
        return Future.all(results).map(all -> {
            DeleteTopicsResponseData response = new DeleteTopicsResponseData();
            results.forEach(result -> response.responses().add(result.result()));
            return response;
        });
    }

    private Future<DeletableTopicResult> delete(DeleteTopicState topic, int timeoutMs) {
        boolean byId = !topic.topicId().equals(Uuid.ZERO_UUID);
        if (byId == (topic.name() != null)) {
            return Future.failedFuture(new InvalidRequestException("Give either the name of a topic or its id."));
        }
        return byId
                ? admin.delete(topic.topicId(), timeoutMs)
                        .map(name -> resultFor(topic).setName(name))
                : admin.delete(topic.name(), timeoutMs)
                        .map(id -> resultFor(topic).setTopicId(id));
    }

    private static DeletableTopicResult refused(DeleteTopicState topic, Throwable failure, short version) {
        ItemError refusal = ItemError.of(failure);
        boolean tooNew = refusal.code() == Errors.TOPIC_DELETION_DISABLED.code()
                && version < FIRST_VERSION_WITH_DELETION_DISABLED;
        return resultFor(topic)
                .setErrorCode(tooNew ? Errors.INVALID_REQUEST.code() : refusal.code())
                .setErrorMessage(refusal.message());
    }

    private static DeletableTopicResult resultFor(DeleteTopicState topic) {
        return new DeletableTopicResult().setName(topic.name()).setTopicId(topic.topicId());
    }
}

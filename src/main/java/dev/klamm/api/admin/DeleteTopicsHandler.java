package dev.klamm.api.admin;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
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

/** Answers DeleteTopics on any broker, controller or not. */
public final class DeleteTopicsHandler implements RequestHandler<DeleteTopicsRequestData, DeleteTopicsResponseData> {
    private static final short FIRST_VERSION_WITH_DELETION_DISABLED = 3;

    private final TopicAdmin admin;

    public DeleteTopicsHandler(TopicAdmin admin) {
        this.admin = admin;
    }

    @Override
    public Api<DeleteTopicsRequestData, DeleteTopicsResponseData> api() {
        return Apis.DELETE_TOPICS;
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
        Refusal refusal = Refusal.of(failure);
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

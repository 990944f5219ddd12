package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.ALTER;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.jspecify.annotations.Nullable;

/** Handles CreatePartitions on any broker, controller or not. */
record CreatePartitionsHandler(TopicAdmin admin)
        implements AuditedHandler<CreatePartitionsRequestData, CreatePartitionsResponseData> {
    @Override
    public Future<CreatePartitionsResponseData> authorize(
            CreatePartitionsRequestData request,
            AccessContext<CreatePartitionsRequestData, CreatePartitionsResponseData> access) {
        var refused = removeRefused(
                request.topics(),
                topic -> access.checkTopic(ALTER, topic.name()),
                (topic, error) -> new CreatePartitionsTopicResult()
                        .setName(topic.name())
                        .setErrorCode(error.code())
                        .setErrorMessage(error.message()));
        return access.proceed(request).map(response -> response.setResults(concat(response.results(), refused)));
    }

    @Override
    public void audit(
            CreatePartitionsRequestData request, CreatePartitionsResponseData response, AccessContext<?, ?> access) {
        if (!request.validateOnly()) {
            response.results().forEach(topic -> access.auditChange(topic.errorCode(), "Topic:" + topic.name()));
        }
    }

    @Override
    public Future<CreatePartitionsResponseData> handle(CreatePartitionsRequestData request, RequestContext context) {
        return ItemResults.of(
                        request.topics(),
                        CreatePartitionsTopic::name,
                        topic -> admin.addPartitions(
                                topic.name(),
                                topic.count(),
                                assignmentOf(topic),
                                request.validateOnly(),
                                request.timeoutMs()),
                        (topic, refusal) -> new CreatePartitionsTopicResult()
                                .setName(topic.name())
                                .setErrorCode(refusal.code())
                                .setErrorMessage(refusal.message()))
                .map(new CreatePartitionsResponseData()::setResults);
    }

    private static @Nullable List<List<Integer>> assignmentOf(CreatePartitionsTopic topic) {
        return topic.assignments() == null ? null : mapEach(topic.assignments(), each -> each.brokerIds());
    }
}

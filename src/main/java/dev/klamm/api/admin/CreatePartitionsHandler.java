package dev.klamm.api.admin;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsAssignment;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.jspecify.annotations.Nullable;

/** Answers CreatePartitions on any broker, controller or not. */
final class CreatePartitionsHandler
        implements RequestHandler<CreatePartitionsRequestData, CreatePartitionsResponseData> {
    private final TopicAdmin admin;

    CreatePartitionsHandler(TopicAdmin admin) {
        this.admin = admin;
    }

    @Override
    public Api<CreatePartitionsRequestData, CreatePartitionsResponseData> api() {
        return Apis.CREATE_PARTITIONS;
    }

    @Override
    public Future<CreatePartitionsResponseData> handle(CreatePartitionsRequestData request, RequestContext context) {
        return Outcomes.of(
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
        return topic.assignments() == null
                ? null
                : topic.assignments().stream()
                        .map(CreatePartitionsAssignment::brokerIds)
                        .toList();
    }
}

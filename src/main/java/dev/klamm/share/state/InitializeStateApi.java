package dev.klamm.share.state;

import dev.klamm.protocol.Apis;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData.InitializeStateData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData.PartitionData;
import org.apache.kafka.common.message.InitializeShareGroupStateResponseData;
import org.apache.kafka.common.message.InitializeShareGroupStateResponseData.InitializeStateResult;
import org.apache.kafka.common.message.InitializeShareGroupStateResponseData.PartitionResult;
import org.apache.kafka.common.protocol.Errors;

/** InitializeShareGroupState. */
final class InitializeStateApi
        extends ShareStateApi<
                InitializeShareGroupStateRequestData,
                InitializeShareGroupStateResponseData,
                PartitionData,
                PartitionResult> {
    InitializeStateApi() {
        super(Apis.INITIALIZE_SHARE_GROUP_STATE);
    }

    @Override
    InitializeShareGroupStateRequestData request(String groupId, List<ByTopic<PartitionData>> topics) {
        return new InitializeShareGroupStateRequestData()
                .setGroupId(groupId)
                .setTopics(map(
                        topics,
                        topic ->
                                new InitializeStateData().setTopicId(topic.id()).setPartitions(topic.partitions())));
    }

    @Override
    Asked<PartitionData> asked(InitializeShareGroupStateRequestData request) {
        return new Asked<>(
                request.groupId(), map(request.topics(), topic -> new ByTopic<>(topic.topicId(), topic.partitions())));
    }

    @Override
    PartitionData encode(int partition, StateOperation operation) {
        var initialize = (StateOperation.Initialize) operation;
        return new PartitionData()
                .setPartition(partition)
                .setStateEpoch(initialize.stateEpoch())
                .setStartOffset(initialize.startOffset());
    }

    @Override
    StateCall decode(String groupId, Uuid topicId, PartitionData data) {
        return new StateCall(
                new ShareKey(groupId, topicId, data.partition()),
                new StateOperation.Initialize(data.stateEpoch(), data.startOffset()));
    }

    @Override
    PartitionResult result(int partition, StateOutcome outcome) {
        return new PartitionResult()
                .setPartition(partition)
                .setErrorCode(outcome.error().code())
                .setErrorMessage(outcome.message());
    }

    @Override
    InitializeShareGroupStateResponseData response(List<ByTopic<PartitionResult>> topics) {
        return new InitializeShareGroupStateResponseData()
                .setResults(map(
                        topics,
                        topic -> new InitializeStateResult()
                                .setTopicId(topic.id())
                                .setPartitions(topic.partitions())));
    }

    @Override
    List<StateOutcome> outcomes(InitializeShareGroupStateResponseData response) {
        return response.results().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(result -> new StateOutcome(Errors.forCode(result.errorCode()), result.errorMessage(), null))
                .toList();
    }
}

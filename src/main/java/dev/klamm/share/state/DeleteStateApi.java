package dev.klamm.share.state;

import dev.klamm.protocol.Apis;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData.DeleteStateData;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData.PartitionData;
import org.apache.kafka.common.message.DeleteShareGroupStateResponseData;
import org.apache.kafka.common.message.DeleteShareGroupStateResponseData.DeleteStateResult;
import org.apache.kafka.common.message.DeleteShareGroupStateResponseData.PartitionResult;
import org.apache.kafka.common.protocol.Errors;

/** DeleteShareGroupState. Kafka's has no epoch, and so deletes any state. */
final class DeleteStateApi
        extends ShareStateApi<
                DeleteShareGroupStateRequestData, DeleteShareGroupStateResponseData, PartitionData, PartitionResult> {
    DeleteStateApi() {
        super(Apis.DELETE_SHARE_GROUP_STATE);
    }

    @Override
    DeleteShareGroupStateRequestData request(String groupId, List<ByTopic<PartitionData>> topics) {
        return new DeleteShareGroupStateRequestData()
                .setGroupId(groupId)
                .setTopics(map(
                        topics,
                        topic -> new DeleteStateData().setTopicId(topic.id()).setPartitions(topic.partitions())));
    }

    @Override
    Asked<PartitionData> asked(DeleteShareGroupStateRequestData request) {
        return new Asked<>(
                request.groupId(), map(request.topics(), topic -> new ByTopic<>(topic.topicId(), topic.partitions())));
    }

    @Override
    PartitionData encode(int partition, StateOperation operation) {
        var data = new PartitionData().setPartition(partition);
        StateTags.put(data.unknownTaggedFields(), ((StateOperation.Delete) operation).belowEpoch());
        return data;
    }

    @Override
    StateCall decode(String groupId, Uuid topicId, PartitionData data) {
        long[] own = StateTags.get(data.unknownTaggedFields(), 1);
        return new StateCall(
                new ShareKey(groupId, topicId, data.partition()),
                own == null ? StateOperation.Delete.ANY : new StateOperation.Delete(own[0]));
    }

    @Override
    PartitionResult result(int partition, StateOutcome outcome) {
        return new PartitionResult()
                .setPartition(partition)
                .setErrorCode(outcome.error().code())
                .setErrorMessage(outcome.message());
    }

    @Override
    DeleteShareGroupStateResponseData response(List<ByTopic<PartitionResult>> topics) {
        return new DeleteShareGroupStateResponseData()
                .setResults(map(
                        topics,
                        topic -> new DeleteStateResult().setTopicId(topic.id()).setPartitions(topic.partitions())));
    }

    @Override
    List<StateOutcome> outcomes(DeleteShareGroupStateResponseData response) {
        return response.results().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(result -> new StateOutcome(Errors.forCode(result.errorCode()), result.errorMessage(), null))
                .toList();
    }
}

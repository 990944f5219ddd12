package dev.klamm.share.state;

import dev.klamm.protocol.Apis;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData.PartitionData;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData.ReadStateData;
import org.apache.kafka.common.message.ReadShareGroupStateResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateResponseData.PartitionResult;
import org.apache.kafka.common.message.ReadShareGroupStateResponseData.ReadStateResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** ReadShareGroupState. Only a result that has a state has our tagged field. */
final class ReadStateApi
        extends ShareStateApi<
                ReadShareGroupStateRequestData, ReadShareGroupStateResponseData, PartitionData, PartitionResult> {
    ReadStateApi() {
        super(Apis.READ_SHARE_GROUP_STATE);
    }

    @Override
    ReadShareGroupStateRequestData request(String groupId, List<ByTopic<PartitionData>> topics) {
        return new ReadShareGroupStateRequestData()
                .setGroupId(groupId)
                .setTopics(map(
                        topics,
                        topic -> new ReadStateData().setTopicId(topic.id()).setPartitions(topic.partitions())));
    }

    @Override
    Asked<PartitionData> asked(ReadShareGroupStateRequestData request) {
        return new Asked<>(
                request.groupId(), map(request.topics(), topic -> new ByTopic<>(topic.topicId(), topic.partitions())));
    }

    @Override
    PartitionData encode(int partition, StateOperation operation) {
        return new PartitionData()
                .setPartition(partition)
                .setLeaderEpoch(((StateOperation.Read) operation).leaderEpoch());
    }

    @Override
    StateCall decode(String groupId, Uuid topicId, PartitionData data) {
        return new StateCall(
                new ShareKey(groupId, topicId, data.partition()), new StateOperation.Read(data.leaderEpoch()));
    }

    @Override
    PartitionResult result(int partition, StateOutcome outcome) {
        var result = new PartitionResult()
                .setPartition(partition)
                .setErrorCode(outcome.error().code())
                .setErrorMessage(outcome.message());
        if (outcome.found() instanceof ShareState state) {
            result.setStateEpoch(state.stateEpoch())
                    .setStartOffset(state.startOffset())
                    .setStateBatches(map(
                            state.batches(),
                            batch -> new ReadShareGroupStateResponseData.StateBatch()
                                    .setFirstOffset(batch.firstOffset())
                                    .setLastOffset(batch.lastOffset())
                                    .setDeliveryState(batch.state().code())
                                    .setDeliveryCount(batch.deliveryCount())));
            StateTags.put(
                    result.unknownTaggedFields(),
                    state.writtenEpoch(),
                    state.totals().redelivered(),
                    state.totals().deadLettered());
        }
        return result;
    }

    @Override
    ReadShareGroupStateResponseData response(List<ByTopic<PartitionResult>> topics) {
        return new ReadShareGroupStateResponseData()
                .setResults(map(
                        topics,
                        topic -> new ReadStateResult().setTopicId(topic.id()).setPartitions(topic.partitions())));
    }

    @Override
    List<StateOutcome> outcomes(ReadShareGroupStateResponseData response) {
        return response.results().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(result ->
                        new StateOutcome(Errors.forCode(result.errorCode()), result.errorMessage(), stateIn(result)))
                .toList();
    }

    private static @Nullable ShareState stateIn(PartitionResult result) {
        long[] own = StateTags.get(result.unknownTaggedFields(), 3);
        if (own == null) {
            return null;
        }
        List<StateBatch> batches = map(
                result.stateBatches(),
                batch -> new StateBatch(
                        batch.firstOffset(),
                        batch.lastOffset(),
                        Objects.requireNonNull(DeliveryState.forCode(batch.deliveryState())),
                        batch.deliveryCount()));
        return new ShareState(
                result.stateEpoch(), (int) own[0], result.startOffset(), batches, new DeliveryTotals(own[1], own[2]));
    }
}

package dev.klamm.share.state;

import dev.klamm.protocol.Apis;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData.PartitionData;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData.WriteStateData;
import org.apache.kafka.common.message.WriteShareGroupStateResponseData;
import org.apache.kafka.common.message.WriteShareGroupStateResponseData.PartitionResult;
import org.apache.kafka.common.message.WriteShareGroupStateResponseData.WriteStateResult;
import org.apache.kafka.common.protocol.Errors;

/** WriteShareGroupState. Its DeliveryCompleteCount is not used, since that follows from the batches. */
final class WriteStateApi
        extends ShareStateApi<
                WriteShareGroupStateRequestData, WriteShareGroupStateResponseData, PartitionData, PartitionResult> {
    WriteStateApi() {
        super(Apis.WRITE_SHARE_GROUP_STATE);
    }

    @Override
    WriteShareGroupStateRequestData request(String groupId, List<ByTopic<PartitionData>> topics) {
        return new WriteShareGroupStateRequestData()
                .setGroupId(groupId)
                .setTopics(map(
                        topics,
                        topic -> new WriteStateData().setTopicId(topic.id()).setPartitions(topic.partitions())));
    }

    @Override
    Asked<PartitionData> asked(WriteShareGroupStateRequestData request) {
        return new Asked<>(
                request.groupId(), map(request.topics(), topic -> new ByTopic<>(topic.topicId(), topic.partitions())));
    }

    @Override
    PartitionData encode(int partition, StateOperation operation) {
        ShareUpdate update = ((StateOperation.Write) operation).update();
        var data = new PartitionData()
                .setPartition(partition)
                .setStateEpoch(update.stateEpoch())
                .setLeaderEpoch(update.leaderEpoch())
                .setStartOffset(update.startOffset())
                .setStateBatches(map(
                        update.batches(),
                        batch -> new WriteShareGroupStateRequestData.StateBatch()
                                .setFirstOffset(batch.firstOffset())
                                .setLastOffset(batch.lastOffset())
                                .setDeliveryState(batch.state().code())
                                .setDeliveryCount(batch.deliveryCount())));
        StateTags.put(
                data.unknownTaggedFields(),
                update.truncateTo(),
                update.totals().redelivered(),
                update.totals().deadLettered());
        return data;
    }

    @Override
    StateCall decode(String groupId, Uuid topicId, PartitionData data) {
        var key = new ShareKey(groupId, topicId, data.partition());
        List<StateBatch> batches = new ArrayList<>(data.stateBatches().size());
        for (var batch : data.stateBatches()) {
            DeliveryState state = DeliveryState.forCode(batch.deliveryState());
            if (state == null) {
                return new StateCall(
                        key,
                        new StateOperation.Malformed(
                                "No record is stored in the state " + batch.deliveryState() + "."));
            }
            batches.add(new StateBatch(batch.firstOffset(), batch.lastOffset(), state, batch.deliveryCount()));
        }
        long[] own = StateTags.get(data.unknownTaggedFields(), 3);
        var update = new ShareUpdate(
                data.stateEpoch(),
                data.leaderEpoch(),
                own == null ? ShareUpdate.KEEP_ALL : own[0],
                data.startOffset(),
                batches,
                own == null ? DeliveryTotals.NONE : new DeliveryTotals(own[1], own[2]));
        return new StateCall(key, new StateOperation.Write(update));
    }

    @Override
    PartitionResult result(int partition, StateOutcome outcome) {
        return new PartitionResult()
                .setPartition(partition)
                .setErrorCode(outcome.error().code())
                .setErrorMessage(outcome.message());
    }

    @Override
    WriteShareGroupStateResponseData response(List<ByTopic<PartitionResult>> topics) {
        return new WriteShareGroupStateResponseData()
                .setResults(map(
                        topics,
                        topic -> new WriteStateResult().setTopicId(topic.id()).setPartitions(topic.partitions())));
    }

    @Override
    List<StateOutcome> outcomes(WriteShareGroupStateResponseData response) {
        return response.results().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(result -> new StateOutcome(Errors.forCode(result.errorCode()), result.errorMessage(), null))
                .toList();
    }
}

package dev.klamm.share.state;

import dev.klamm.protocol.Apis;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData.PartitionData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData.ReadStateSummaryData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryResponseData.PartitionResult;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryResponseData.ReadStateSummaryResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** ReadShareGroupStateSummary. Only a result that has a state has our tagged field. */
final class SummarizeStateApi
        extends ShareStateApi<
                ReadShareGroupStateSummaryRequestData,
                ReadShareGroupStateSummaryResponseData,
                PartitionData,
                PartitionResult> {
    SummarizeStateApi() {
        super(Apis.READ_SHARE_GROUP_STATE_SUMMARY);
    }

    @Override
    ReadShareGroupStateSummaryRequestData request(String groupId, List<ByTopic<PartitionData>> topics) {
        return new ReadShareGroupStateSummaryRequestData()
                .setGroupId(groupId)
                .setTopics(map(
                        topics,
                        topic -> new ReadStateSummaryData()
                                .setTopicId(topic.id())
                                .setPartitions(topic.partitions())));
    }

    @Override
    Asked<PartitionData> asked(ReadShareGroupStateSummaryRequestData request) {
        return new Asked<>(
                request.groupId(), map(request.topics(), topic -> new ByTopic<>(topic.topicId(), topic.partitions())));
    }

    @Override
    PartitionData encode(int partition, StateOperation operation) {
        return new PartitionData().setPartition(partition);
    }

    @Override
    StateCall decode(String groupId, Uuid topicId, PartitionData data) {
        return new StateCall(new ShareKey(groupId, topicId, data.partition()), new StateOperation.Summarize());
    }

    @Override
    PartitionResult result(int partition, StateOutcome outcome) {
        var result = new PartitionResult()
                .setPartition(partition)
                .setErrorCode(outcome.error().code())
                .setErrorMessage(outcome.message());
        if (outcome.found() instanceof ShareSummary summary) {
            result.setStateEpoch(summary.stateEpoch())
                    .setLeaderEpoch(summary.leaderEpoch())
                    .setStartOffset(summary.startOffset())
                    .setDeliveryCompleteCount(summary.deliveryCompleteCount());
            StateTags.put(
                    result.unknownTaggedFields(),
                    summary.finishedCount(),
                    summary.totals().redelivered(),
                    summary.totals().deadLettered());
        } else if (outcome.error() == Errors.NONE) {
            result.setStartOffset(ShareState.NO_OFFSET);
        }
        return result;
    }

    @Override
    ReadShareGroupStateSummaryResponseData response(List<ByTopic<PartitionResult>> topics) {
        return new ReadShareGroupStateSummaryResponseData()
                .setResults(map(
                        topics,
                        topic -> new ReadStateSummaryResult()
                                .setTopicId(topic.id())
                                .setPartitions(topic.partitions())));
    }

    @Override
    List<StateOutcome> outcomes(ReadShareGroupStateSummaryResponseData response) {
        return response.results().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(result ->
                        new StateOutcome(Errors.forCode(result.errorCode()), result.errorMessage(), summaryIn(result)))
                .toList();
    }

    private static @Nullable ShareSummary summaryIn(PartitionResult result) {
        long[] own = StateTags.get(result.unknownTaggedFields(), 3);
        return own == null
                ? null
                : new ShareSummary(
                        result.stateEpoch(),
                        result.leaderEpoch(),
                        result.startOffset(),
                        own[0],
                        new DeliveryTotals(own[1], own[2]));
    }
}

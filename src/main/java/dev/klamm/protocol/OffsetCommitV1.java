package dev.klamm.protocol;

import java.util.List;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.jspecify.annotations.Nullable;

/**
 * OffsetCommit v1, which old clients send without asking. Its commit times are dropped: a commit counts from its arrival,
 * as in every later version. The response is that of v2.
 */
final class OffsetCommitV1 extends ConvertingCodec<OffsetCommitV1.Request, OffsetCommitRequestData> {
    private static final long ON_ARRIVAL = -1;

    record Request(String groupId, int generationId, String memberId, List<Topic> topics) {}

    record Topic(String name, List<Partition> partitions) {}

    record Partition(
            int index,
            long offset,
            long commitTimeMs,
            @Nullable String metadata) {}

    private OffsetCommitV1() {
        super(Request.class);
    }

    static Api<OffsetCommitRequestData, OffsetCommitResponseData> addTo(
            Api<OffsetCommitRequestData, OffsetCommitResponseData> api) {
        return api.withOlderVersion(new OffsetCommitV1(), new SameAsVersion<>(2, api.response()));
    }

    @Override
    OffsetCommitRequestData upgrade(Request old) {
        var request = new OffsetCommitRequestData()
                .setGroupId(old.groupId)
                .setGenerationIdOrMemberEpoch(old.generationId)
                .setMemberId(old.memberId);
        for (Topic topic : old.topics) {
            List<OffsetCommitRequestPartition> partitions = topic.partitions.stream()
                    .map(p -> new OffsetCommitRequestPartition()
                            .setPartitionIndex(p.index)
                            .setCommittedOffset(p.offset)
                            .setCommittedMetadata(p.metadata))
                    .toList();
            request.topics()
                    .add(new OffsetCommitRequestTopic().setName(topic.name).setPartitions(partitions));
        }
        return request;
    }

    @Override
    Request downgrade(OffsetCommitRequestData request) {
        return new Request(
                request.groupId(),
                request.generationIdOrMemberEpoch(),
                request.memberId(),
                request.topics().stream().map(OffsetCommitV1::downgradeTopic).toList());
    }

    private static Topic downgradeTopic(OffsetCommitRequestTopic topic) {
        return new Topic(
                topic.name(),
                topic.partitions().stream()
                        .map(p -> new Partition(
                                p.partitionIndex(), p.committedOffset(), ON_ARRIVAL, p.committedMetadata()))
                        .toList());
    }
}

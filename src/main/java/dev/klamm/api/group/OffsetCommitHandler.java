package dev.klamm.api.group;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

record OffsetCommitHandler(GroupCoordinator coordinator, MetadataCache metadata, int maxMetadataLength)
        implements ApiHandler<OffsetCommitRequestData, OffsetCommitResponseData> {
    private static final short FIRST_WITH_MEMBER_EPOCH = 9;
    private static final short FIRST_WITH_TOPIC_IDS = 10;

    @Override
    public Future<OffsetCommitResponseData> authorize(
            OffsetCommitRequestData request, AccessContext<OffsetCommitRequestData, OffsetCommitResponseData> access) {
        Errors groupError = access.checkGroup(READ, request.groupId());
        boolean byId = access.version() >= FIRST_WITH_TOPIC_IDS;
        var refused = removeRefused(
                request.topics(),
                topic -> groupError != Errors.NONE
                        ? groupError
                        : access.checkTopic(READ, access.topicName(byId, topic.name(), topic.topicId())),
                (topic, error) -> new OffsetCommitResponseTopic()
                        .setName(topic.name())
                        .setTopicId(topic.topicId())
                        .setPartitions(mapEach(
                                topic.partitions(),
                                partition -> new OffsetCommitResponsePartition()
                                        .setPartitionIndex(partition.partitionIndex())
                                        .setErrorCode(error.code()))));
        return (request.topics().isEmpty() ? succeededFuture(new OffsetCommitResponseData()) : access.proceed(request))
                .map(response -> response.setTopics(concat(response.topics(), refused)));
    }

    @Override
    public Future<OffsetCommitResponseData> handle(OffsetCommitRequestData request, RequestContext context) {
        short version = context.version();
        var batch = new CommitBatch(
                metadata.image(), version >= FIRST_WITH_TOPIC_IDS, maxMetadataLength, request.retentionTimeMs());
        var response = new OffsetCommitResponseData();
        for (var asked : request.topics()) {
            var results = new OffsetCommitResponseTopic().setName(asked.name()).setTopicId(asked.topicId());
            response.topics().add(results);
            TopicInfo topic = batch.topic(asked.name(), asked.topicId());
            for (var each : asked.partitions()) {
                var result = new OffsetCommitResponsePartition().setPartitionIndex(each.partitionIndex());
                results.partitions().add(result);
                batch.add(
                        topic,
                        each.partitionIndex(),
                        each.committedOffset(),
                        each.committedLeaderEpoch(),
                        each.committedMetadata(),
                        result::setErrorCode);
            }
        }
        var caller = new RequestingMember(
                request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
        return batch.submit(
                response,
                offsets ->
                        coordinator.commit(request.groupId(), caller, offsets).map(error -> inVersion(version, error)));
    }

    /** Replaces an error that this version does not know. */
    private static Errors inVersion(short version, Errors error) {
        return switch (error) {
            case GROUP_ID_NOT_FOUND -> version < FIRST_WITH_MEMBER_EPOCH ? Errors.ILLEGAL_GENERATION : error;
            // To this request a share group is missing, in every version.
            case INCONSISTENT_GROUP_PROTOCOL -> Errors.GROUP_ID_NOT_FOUND;
            case STALE_MEMBER_EPOCH -> version < FIRST_WITH_MEMBER_EPOCH ? Errors.UNSUPPORTED_VERSION : error;
            default -> error;
        };
    }
}

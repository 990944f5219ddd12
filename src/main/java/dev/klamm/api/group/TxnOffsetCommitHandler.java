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
import dev.klamm.partition.TxnVerification;
import io.vertx.core.Future;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponsePartition;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

record TxnOffsetCommitHandler(GroupCoordinator coordinator, MetadataCache metadata, int maxMetadataLength)
        implements ApiHandler<TxnOffsetCommitRequestData, TxnOffsetCommitResponseData> {
    private static final short FIRST_WITH_LOAD_IN_PROGRESS = 2;
    private static final short FIRST_WITH_ABORTABLE = 4;
    private static final short FIRST_WITH_IMPLICIT_ADD_PARTITION = 5;
    private static final short FIRST_WITH_TOPIC_IDS = 6;

    @Override
    public Future<TxnOffsetCommitResponseData> authorize(
            TxnOffsetCommitRequestData request,
            AccessContext<TxnOffsetCommitRequestData, TxnOffsetCommitResponseData> access) {
        Errors requestError = access.checkOffsetsInTransaction(request.transactionalId(), request.groupId());
        boolean byId = access.version() >= FIRST_WITH_TOPIC_IDS;
        var refused = removeRefused(
                request.topics(),
                topic -> requestError != Errors.NONE
                        ? requestError
                        : access.checkTopic(READ, access.topicName(byId, topic.name(), topic.topicId())),
                (topic, error) -> new TxnOffsetCommitResponseTopic()
                        .setName(topic.name())
                        .setTopicId(topic.topicId())
                        .setPartitions(mapEach(
                                topic.partitions(),
                                partition -> new TxnOffsetCommitResponsePartition()
                                        .setPartitionIndex(partition.partitionIndex())
                                        .setErrorCode(error.code()))));
        return (request.topics().isEmpty()
                        ? succeededFuture(new TxnOffsetCommitResponseData())
                        : access.proceed(request))
                .map(response -> response.setTopics(concat(response.topics(), refused)));
    }

    @Override
    public Future<TxnOffsetCommitResponseData> handle(TxnOffsetCommitRequestData request, RequestContext context) {
        short version = context.version();
        var batch = new CommitBatch(
                metadata.image(), version >= FIRST_WITH_TOPIC_IDS, maxMetadataLength, CommitBatch.DEFAULT_RETENTION);
        var response = new TxnOffsetCommitResponseData();
        for (var asked : request.topics()) {
            var results =
                    new TxnOffsetCommitResponseTopic().setName(asked.name()).setTopicId(asked.topicId());
            response.topics().add(results);
            TopicInfo topic = batch.topic(asked.name(), asked.topicId());
            for (var each : asked.partitions()) {
                var result = new TxnOffsetCommitResponsePartition().setPartitionIndex(each.partitionIndex());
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
        var producer = new TxnVerification(
                request.transactionalId(),
                request.producerId(),
                request.producerEpoch(),
                version >= FIRST_WITH_IMPLICIT_ADD_PARTITION);
        return batch.submit(
                response,
                offsets -> coordinator
                        .commitInTransaction(request.groupId(), caller, producer, offsets)
                        .map(error -> inVersion(version, error)));
    }

    /** Replaces an error that this version does not know. */
    private static Errors inVersion(short version, Errors error) {
        return switch (error) {
            case COORDINATOR_LOAD_IN_PROGRESS ->
                version < FIRST_WITH_LOAD_IN_PROGRESS ? Errors.COORDINATOR_NOT_AVAILABLE : error;
            case TRANSACTION_ABORTABLE -> version < FIRST_WITH_ABORTABLE ? Errors.INVALID_TXN_STATE : error;
            // The version that added topic ids also added these two errors.
            case GROUP_ID_NOT_FOUND, STALE_MEMBER_EPOCH ->
                version < FIRST_WITH_TOPIC_IDS ? Errors.ILLEGAL_GENERATION : error;
            default -> error;
        };
    }
}

package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.each;
import static dev.klamm.api.access.Pieces.joined;
import static dev.klamm.api.access.Pieces.takeOut;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.protocol.Errors.GROUP_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponsePartition;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponseTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponsePartition;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** The requests about a group's committed offsets. Each needs a right on the group, and one on each topic. */
record OffsetGuards(MetadataCache metadata) {
    private static final short FIRST_WITH_TOPIC_IDS = 10;
    private static final short FIRST_TRANSACTIONAL_WITH_TOPIC_IDS = 6;
    private static final short FIRST_FETCH_WITH_GROUP_ERROR = 2;
    private static final short FIRST_BATCHED_FETCH = 8;

    static void declare(Guards guards, MetadataCache metadata) {
        var offsets = new OffsetGuards(metadata);
        guards.add(Apis.OFFSET_COMMIT, offsets::commit);
        guards.add(Apis.TXN_OFFSET_COMMIT, offsets::commitInTransaction);
        guards.add(
                Apis.OFFSET_FETCH,
                (request, visit) -> visit.version() < FIRST_BATCHED_FETCH
                        ? fetchOne(request, visit)
                        : offsets.fetchMany(request, visit));
        guards.add(Apis.OFFSET_DELETE, OffsetGuards::delete);
    }

    private Future<OffsetCommitResponseData> commit(
            OffsetCommitRequestData request, Visit<OffsetCommitRequestData, OffsetCommitResponseData> visit) {
        Errors whole = GroupGuards.objection(visit, READ, request.groupId());
        boolean byId = visit.version() >= FIRST_WITH_TOPIC_IDS;
        var refused = takeOut(
                request.topics(),
                topic -> whole != Errors.NONE
                        ? whole
                        : visit.objection(READ, Pieces.nameOf(metadata, byId, topic.name(), topic.topicId())),
                (topic, error) -> new OffsetCommitResponseTopic()
                        .setName(topic.name())
                        .setTopicId(topic.topicId())
                        .setPartitions(each(
                                topic.partitions(),
                                partition -> new OffsetCommitResponsePartition()
                                        .setPartitionIndex(partition.partitionIndex())
                                        .setErrorCode(error.code()))));
        return (request.topics().isEmpty() ? succeededFuture(new OffsetCommitResponseData()) : visit.pass(request))
                .map(response -> response.setTopics(joined(response.topics(), refused)));
    }

    private Future<TxnOffsetCommitResponseData> commitInTransaction(
            TxnOffsetCommitRequestData request, Visit<TxnOffsetCommitRequestData, TxnOffsetCommitResponseData> visit) {
        Errors whole = TransactionGuards.objection(visit, request.transactionalId(), request.groupId());
        boolean byId = visit.version() >= FIRST_TRANSACTIONAL_WITH_TOPIC_IDS;
        var refused = takeOut(
                request.topics(),
                topic -> whole != Errors.NONE
                        ? whole
                        : visit.objection(READ, Pieces.nameOf(metadata, byId, topic.name(), topic.topicId())),
                (topic, error) -> new TxnOffsetCommitResponseTopic()
                        .setName(topic.name())
                        .setTopicId(topic.topicId())
                        .setPartitions(each(
                                topic.partitions(),
                                partition -> new TxnOffsetCommitResponsePartition()
                                        .setPartitionIndex(partition.partitionIndex())
                                        .setErrorCode(error.code()))));
        return (request.topics().isEmpty() ? succeededFuture(new TxnOffsetCommitResponseData()) : visit.pass(request))
                .map(response -> response.setTopics(joined(response.topics(), refused)));
    }

    private static Future<OffsetFetchResponseData> fetchOne(
            OffsetFetchRequestData request, Visit<OffsetFetchRequestData, OffsetFetchResponseData> visit) {
        Errors whole = GroupGuards.objection(visit, DESCRIBE, request.groupId());
        if (whole != Errors.NONE && (visit.version() >= FIRST_FETCH_WITH_GROUP_ERROR || request.topics() == null)) {
            return succeededFuture(new OffsetFetchResponseData().setErrorCode(whole.code()));
        }
        List<OffsetFetchResponseTopic> refused = request.topics() == null
                ? List.of()
                : takeOut(
                        request.topics(),
                        topic -> whole != Errors.NONE ? whole : visit.objection(DESCRIBE, topic.name()),
                        (topic, error) -> new OffsetFetchResponseTopic()
                                .setName(topic.name())
                                .setPartitions(each(
                                        topic.partitionIndexes(),
                                        index -> new OffsetFetchResponsePartition()
                                                .setPartitionIndex(index)
                                                .setCommittedOffset(-1)
                                                .setErrorCode(error.code()))));
        return (whole != Errors.NONE ? succeededFuture(new OffsetFetchResponseData()) : visit.pass(request))
                .map(response -> response.setTopics(joined(
                        Pieces.only(response.topics(), topic -> visit.sees(TOPIC, topic.name())), refused)));
    }

    /** The handler answers the groups in the order of the request, which may name one twice. */
    private Future<OffsetFetchResponseData> fetchMany(
            OffsetFetchRequestData request, Visit<OffsetFetchRequestData, OffsetFetchResponseData> visit) {
        var refusedGroups = takeOut(
                request.groups(),
                group -> GroupGuards.objection(visit, DESCRIBE, group.groupId()),
                (group, error) -> new OffsetFetchResponseGroup()
                        .setGroupId(group.groupId())
                        .setErrorCode(error.code()));
        List<List<OffsetFetchResponseTopics>> refusedTopics =
                each(request.groups(), group -> refuseTopics(group, visit));
        return visit.pass(request).map(response -> {
            for (int i = 0; i < refusedTopics.size(); i++) {
                OffsetFetchResponseGroup group = response.groups().get(i);
                if (group.errorCode() == 0) {
                    group.setTopics(joined(
                            Pieces.only(group.topics(), topic -> visit.sees(TOPIC, topic.name())),
                            refusedTopics.get(i)));
                }
            }
            return response.setGroups(joined(response.groups(), refusedGroups));
        });
    }

    private List<OffsetFetchResponseTopics> refuseTopics(OffsetFetchRequestGroup group, Visit<?, ?> visit) {
        boolean byId = visit.version() >= FIRST_WITH_TOPIC_IDS;
        return group.topics() == null
                ? List.of()
                : takeOut(
                        group.topics(),
                        topic ->
                                visit.objection(DESCRIBE, Pieces.nameOf(metadata, byId, topic.name(), topic.topicId())),
                        (topic, error) -> new OffsetFetchResponseTopics()
                                .setName(topic.name())
                                .setTopicId(topic.topicId())
                                .setPartitions(each(
                                        topic.partitionIndexes(),
                                        index -> new OffsetFetchResponsePartitions()
                                                .setPartitionIndex(index)
                                                .setCommittedOffset(-1)
                                                .setErrorCode(error.code()))));
    }

    private static Future<OffsetDeleteResponseData> delete(
            OffsetDeleteRequestData request, Visit<OffsetDeleteRequestData, OffsetDeleteResponseData> visit) {
        if (!visit.may(DELETE, GROUP, request.groupId())) {
            return succeededFuture(new OffsetDeleteResponseData().setErrorCode(GROUP_AUTHORIZATION_FAILED.code()));
        }
        var refused = takeOut(request.topics(), topic -> visit.objection(READ, topic.name()), (topic, error) -> {
            var result = new OffsetDeleteResponseTopic().setName(topic.name());
            topic.partitions()
                    .forEach(partition -> result.partitions()
                            .add(new OffsetDeleteResponsePartition()
                                    .setPartitionIndex(partition.partitionIndex())
                                    .setErrorCode(error.code())));
            return result;
        });
        return visit.pass(request).map(response -> {
            if (response.errorCode() == 0) {
                response.topics().addAll(refused);
            }
            return response;
        });
    }
}

package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.each;
import static dev.klamm.api.access.Pieces.joined;
import static dev.klamm.api.access.Pieces.takeOut;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.PartitionResponse;
import org.apache.kafka.common.message.DescribeProducersResponseData.TopicResponse;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.OffsetForLeaderTopicResult;

/** The requests about the offsets and producers of partitions. Each topic is allowed or refused alone. */
final class PartitionGuards {
    private PartitionGuards() {}

    static void declare(Guards guards) {
        guards.add(Apis.LIST_OFFSETS, PartitionGuards::listOffsets);
        guards.add(Apis.OFFSET_FOR_LEADER_EPOCH, PartitionGuards::offsetForLeaderEpoch);
        guards.add(Apis.DELETE_RECORDS, PartitionGuards::deleteRecords);
        guards.add(Apis.DESCRIBE_PRODUCERS, PartitionGuards::describeProducers);
    }

    /** A controller asks this too, to compare the logs of replicas. */
    private static Future<ListOffsetsResponseData> listOffsets(
            ListOffsetsRequestData request, Visit<ListOffsetsRequestData, ListOffsetsResponseData> visit) {
        if (request.replicaId() != -1 && visit.rights().allowOnCluster(CLUSTER_ACTION)) {
            return visit.pass(request);
        }
        var refused = takeOut(
                request.topics(),
                topic -> visit.objection(DESCRIBE, topic.name()),
                (topic, error) -> new ListOffsetsTopicResponse()
                        .setName(topic.name())
                        .setPartitions(each(
                                topic.partitions(),
                                partition -> new ListOffsetsPartitionResponse()
                                        .setPartitionIndex(partition.partitionIndex())
                                        .setErrorCode(error.code()))));
        return visit.pass(request).map(response -> response.setTopics(joined(response.topics(), refused)));
    }

    private static Future<OffsetForLeaderEpochResponseData> offsetForLeaderEpoch(
            OffsetForLeaderEpochRequestData request,
            Visit<OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData> visit) {
        if (visit.rights().allowOnCluster(CLUSTER_ACTION)) {
            return visit.pass(request);
        }
        var refused = takeOut(
                request.topics(),
                topic -> visit.objection(DESCRIBE, topic.topic()),
                (topic, error) -> new OffsetForLeaderTopicResult()
                        .setTopic(topic.topic())
                        .setPartitions(each(
                                topic.partitions(),
                                partition -> new EpochEndOffset()
                                        .setPartition(partition.partition())
                                        .setErrorCode(error.code()))));
        return visit.pass(request).map(response -> {
            response.topics().addAll(refused);
            return response;
        });
    }

    private static Future<DeleteRecordsResponseData> deleteRecords(
            DeleteRecordsRequestData request, Visit<DeleteRecordsRequestData, DeleteRecordsResponseData> visit) {
        var refused = takeOut(request.topics(), topic -> visit.objection(DELETE, topic.name()), (topic, error) -> {
            var result = new DeleteRecordsTopicResult().setName(topic.name());
            topic.partitions()
                    .forEach(partition -> result.partitions()
                            .add(new DeleteRecordsPartitionResult()
                                    .setPartitionIndex(partition.partitionIndex())
                                    .setLowWatermark(-1)
                                    .setErrorCode(error.code())));
            return result;
        });
        // The handler writes a checkpoint, even for nothing.
        return (request.topics().isEmpty() ? succeededFuture(new DeleteRecordsResponseData()) : visit.pass(request))
                .map(response -> {
                    response.topics().addAll(refused);
                    return response;
                });
    }

    private static Future<DescribeProducersResponseData> describeProducers(
            DescribeProducersRequestData request,
            Visit<DescribeProducersRequestData, DescribeProducersResponseData> visit) {
        var refused = takeOut(
                request.topics(),
                topic -> visit.objection(READ, topic.name()),
                (topic, error) -> new TopicResponse()
                        .setName(topic.name())
                        .setPartitions(each(
                                topic.partitionIndexes(),
                                index -> new PartitionResponse()
                                        .setPartitionIndex(index)
                                        .setErrorCode(error.code())
                                        .setErrorMessage(error.message()))));
        return visit.pass(request).map(response -> response.setTopics(joined(response.topics(), refused)));
    }
}

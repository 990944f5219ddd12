package dev.klamm.api.data;

import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.Partitions;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.OffsetForLeaderTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** Returns the end offset of a leader epoch, by which followers and consumers detect truncation. */
public record OffsetForLeaderEpochHandler(Partitions partitions)
        implements ApiHandler<OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData> {
    @Override
    public Future<OffsetForLeaderEpochResponseData> authorize(
            OffsetForLeaderEpochRequestData request,
            AccessContext<OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData> access) {
        if (access.rights().allowOnCluster(CLUSTER_ACTION)) {
            return access.proceed(request);
        }
        var refused = removeRefused(
                request.topics(),
                topic -> access.checkTopic(DESCRIBE, topic.topic()),
                (topic, error) -> new OffsetForLeaderTopicResult()
                        .setTopic(topic.topic())
                        .setPartitions(mapEach(
                                topic.partitions(),
                                partition -> new EpochEndOffset()
                                        .setPartition(partition.partition())
                                        .setErrorCode(error.code()))));
        return access.proceed(request).map(response -> {
            response.topics().addAll(refused);
            return response;
        });
    }

    @Override
    public Future<OffsetForLeaderEpochResponseData> handle(
            OffsetForLeaderEpochRequestData request, RequestContext context) {
        var response = new OffsetForLeaderEpochResponseData();
        List<Future<?>> lookups = new ArrayList<>();
        for (OffsetForLeaderEpochRequestData.OffsetForLeaderTopic topic : request.topics()) {
            var topicResult = new OffsetForLeaderTopicResult().setTopic(topic.topic());
            response.topics().add(topicResult);
            for (OffsetForLeaderEpochRequestData.OffsetForLeaderPartition wanted : topic.partitions()) {
                var result = new EpochEndOffset().setPartition(wanted.partition());
                topicResult.partitions().add(result);
                var partition = new TopicPartition(topic.topic(), wanted.partition());
                lookups.add(partitions
                        .offsetByEpoch(
                                partition, request.replicaId(), wanted.currentLeaderEpoch(), wanted.leaderEpoch())
                        .map(end -> result.setLeaderEpoch(end.epoch()).setEndOffset(end.endOffset()))
                        .otherwise(cause ->
                                result.setErrorCode(Errors.forException(cause).code())));
            }
        }
        return Future.all(lookups).map(response);
    }
}

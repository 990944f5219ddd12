package dev.klamm.api.data;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.partition.Partitions;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.OffsetForLeaderTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** Says where a leader epoch ends, by which a reader learns whether what it read was truncated. */
public final class OffsetForLeaderEpochHandler
        implements RequestHandler<OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData> {
    private final Partitions partitions;

    public OffsetForLeaderEpochHandler(Partitions partitions) {
        this.partitions = partitions;
    }

    @Override
    public Api<OffsetForLeaderEpochRequestData, OffsetForLeaderEpochResponseData> api() {
        return Apis.OFFSET_FOR_LEADER_EPOCH;
    }

    @Override
    public Future<OffsetForLeaderEpochResponseData> handle(
            OffsetForLeaderEpochRequestData request, RequestContext context) {
        var response = new OffsetForLeaderEpochResponseData();
        List<Future<?>> lookups = new ArrayList<>();
        for (OffsetForLeaderEpochRequestData.OffsetForLeaderTopic topic : request.topics()) {
            var topicAnswer = new OffsetForLeaderTopicResult().setTopic(topic.topic());
            response.topics().add(topicAnswer);
            for (OffsetForLeaderEpochRequestData.OffsetForLeaderPartition wanted : topic.partitions()) {
                var answer = new EpochEndOffset().setPartition(wanted.partition());
                topicAnswer.partitions().add(answer);
                var partition = new TopicPartition(topic.topic(), wanted.partition());
                lookups.add(partitions
                        .offsetByEpoch(
                                partition, request.replicaId(), wanted.currentLeaderEpoch(), wanted.leaderEpoch())
                        .map(end -> answer.setLeaderEpoch(end.epoch()).setEndOffset(end.endOffset()))
                        .otherwise(cause ->
                                answer.setErrorCode(Errors.forException(cause).code())));
            }
        }
        return Future.all(lookups).map(response);
    }
}

package dev.klamm.api.data;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.log.TimestampedOffset;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.OffsetLookups;
import dev.klamm.partition.Partitions;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.protocol.Errors;

/** Finds the start and the end of partitions, and offsets by time. */
public record ListOffsetsHandler(Partitions partitions)
        implements ApiHandler<ListOffsetsRequestData, ListOffsetsResponseData> {
    private static final short FIRST_VERSION_WITH_EPOCHS = 4;
    private static final short FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE = 5;

    /** The controller sends this too, to compare the logs of replicas. ClusterAction is enough for that. */
    @Override
    public Future<ListOffsetsResponseData> authorize(
            ListOffsetsRequestData request, AccessContext<ListOffsetsRequestData, ListOffsetsResponseData> access) {
        if (request.replicaId() != -1 && access.rights().allowOnCluster(CLUSTER_ACTION)) {
            return access.proceed(request);
        }
        var refused = removeRefused(
                request.topics(),
                topic -> access.checkTopic(DESCRIBE, topic.name()),
                (topic, error) -> new ListOffsetsTopicResponse()
                        .setName(topic.name())
                        .setPartitions(mapEach(
                                topic.partitions(),
                                partition -> new ListOffsetsPartitionResponse()
                                        .setPartitionIndex(partition.partitionIndex())
                                        .setErrorCode(error.code()))));
        return access.proceed(request).map(response -> response.setTopics(concat(response.topics(), refused)));
    }

    @Override
    public Future<ListOffsetsResponseData> handle(ListOffsetsRequestData request, RequestContext context) {
        short version = context.version();
        boolean readCommitted = request.isolationLevel() == IsolationLevel.READ_COMMITTED.id();
        Set<TopicPartition> repeated = repeatedIn(request);
        var response = new ListOffsetsResponseData();
        List<Future<?>> lookups = new ArrayList<>();
        for (ListOffsetsRequestData.ListOffsetsTopic topic : request.topics()) {
            var topicResult = new ListOffsetsTopicResponse().setName(topic.name());
            response.topics().add(topicResult);
            for (ListOffsetsPartition wanted : topic.partitions()) {
                var partition = new TopicPartition(topic.name(), wanted.partitionIndex());
                var result = new ListOffsetsPartitionResponse().setPartitionIndex(wanted.partitionIndex());
                topicResult.partitions().add(result);
                if (repeated.contains(partition)) {
                    result.setErrorCode(Errors.INVALID_REQUEST.code());
                } else if (version < firstVersionWith(wanted.timestamp())) {
                    result.setErrorCode(Errors.UNSUPPORTED_VERSION.code());
                } else {
                    int epoch = wanted.currentLeaderEpoch();
                    lookups.add(partitions
                            .offsetByTime(partition, request.replicaId(), epoch, wanted.timestamp(), readCommitted)
                            .map(found -> fill(result, found, version))
                            .otherwise(cause ->
                                    result.setErrorCode(errorFor(cause, version).code())));
                }
            }
        }
        return Future.all(lookups).map(response);
    }

    private static Set<TopicPartition> repeatedIn(ListOffsetsRequestData request) {
        Set<TopicPartition> seen = new HashSet<>();
        Set<TopicPartition> repeated = new HashSet<>();
        for (ListOffsetsRequestData.ListOffsetsTopic topic : request.topics()) {
            for (ListOffsetsPartition wanted : topic.partitions()) {
                var partition = new TopicPartition(topic.name(), wanted.partitionIndex());
                (seen.contains(partition) ? repeated : seen).add(partition);
            }
        }
        return repeated;
    }

    /** The first request version that allows a timestamp. Real ones, LATEST (-1) and EARLIEST (-2) are in all. */
    private static int firstVersionWith(long timestamp) {
        if (timestamp >= OffsetLookups.EARLIEST) {
            return 0;
        } else if (timestamp == OffsetLookups.MAX_TIMESTAMP) {
            return 7;
        } else if (timestamp == OffsetLookups.EARLIEST_LOCAL) {
            return 8;
        } else if (timestamp == OffsetLookups.LATEST_TIERED) {
            return 9;
        }
        return timestamp == OffsetLookups.EARLIEST_PENDING_UPLOAD ? 11 : Integer.MAX_VALUE;
    }

    private static ListOffsetsPartitionResponse fill(
            ListOffsetsPartitionResponse result, TimestampedOffset found, short version) {
        return result.setOffset(found.offset())
                .setTimestamp(found.timestamp())
                .setLeaderEpoch(version >= FIRST_VERSION_WITH_EPOCHS ? found.leaderEpoch() : -1);
    }

    private static Errors errorFor(Throwable cause, short version) {
        Errors error = Errors.forException(cause);
        boolean tooNew = error == Errors.OFFSET_NOT_AVAILABLE && version < FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE;
        return tooNew ? Errors.LEADER_NOT_AVAILABLE : error;
    }
}

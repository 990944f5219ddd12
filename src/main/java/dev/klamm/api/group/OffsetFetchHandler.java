package dev.klamm.api.group;

import dev.klamm.group.CommittedOffset;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Every requested partition is listed, with offset -1 and no error where nothing is committed. */
record OffsetFetchHandler(GroupCoordinator coordinator)
        implements RequestHandler<OffsetFetchRequestData, OffsetFetchResponseData> {
    private static final short FIRST_WITH_GROUP_ERROR = 2;
    private static final short FIRST_BATCHED_VERSION = 8;

    @Override
    public Api<OffsetFetchRequestData, OffsetFetchResponseData> api() {
        return Apis.OFFSET_FETCH;
    }

    @Override
    public Future<OffsetFetchResponseData> handle(OffsetFetchRequestData request, RequestContext context) {
        if (context.version() >= FIRST_BATCHED_VERSION) {
            return Future.all(request.groups().stream().map(this::fetch).toList())
                    .map(groups -> new OffsetFetchResponseData().setGroups(groups.list()));
        }
        List<TopicPartition> partitions = partitionsIn(
                request.topics(), OffsetFetchRequestTopic::name, OffsetFetchRequestTopic::partitionIndexes);
        boolean errorOnPartitions = context.version() < FIRST_WITH_GROUP_ERROR;
        return coordinator.offsets(request.groupId(), partitions).map(answer -> {
            if (errorOnPartitions && answer.error() != Errors.NONE && partitions != null) {
                Map<TopicPartition, CommittedOffset> none = new LinkedHashMap<>();
                partitions.forEach(partition -> none.put(partition, CommittedOffset.NONE));
                return respondUnbatched(none, answer.error());
            }
            return respondUnbatched(answer.value(), answer.error());
        });
    }

    private Future<OffsetFetchResponseGroup> fetch(OffsetFetchRequestGroup group) {
        List<TopicPartition> partitions = partitionsIn(
                group.topics(), OffsetFetchRequestTopics::name, OffsetFetchRequestTopics::partitionIndexes);
        return coordinator.offsets(group.groupId(), partitions).map(answer -> {
            var result = new OffsetFetchResponseGroup()
                    .setGroupId(group.groupId())
                    .setErrorCode(answer.error().code());
            byTopic(
                            answer.value(),
                            (index, committed) -> new OffsetFetchResponsePartitions()
                                    .setPartitionIndex(index)
                                    .setCommittedOffset(committed.offset())
                                    .setCommittedLeaderEpoch(committed.leaderEpoch())
                                    .setMetadata(committed.metadata()))
                    .forEach((name, rows) -> result.topics()
                            .add(new OffsetFetchResponseTopics().setName(name).setPartitions(rows)));
            return result;
        });
    }

    private static OffsetFetchResponseData respondUnbatched(
            Map<TopicPartition, CommittedOffset> offsets, Errors error) {
        var response = new OffsetFetchResponseData().setErrorCode(error.code());
        byTopic(
                        offsets,
                        (index, committed) -> new OffsetFetchResponsePartition()
                                .setPartitionIndex(index)
                                .setCommittedOffset(committed.offset())
                                .setCommittedLeaderEpoch(committed.leaderEpoch())
                                .setMetadata(committed.metadata())
                                .setErrorCode(error.code()))
                .forEach((name, rows) -> response.topics()
                        .add(new OffsetFetchResponseTopic().setName(name).setPartitions(rows)));
        return response;
    }

    /** Null, which asks for everything, stays null. */
    private static <T> @Nullable List<TopicPartition> partitionsIn(
            @Nullable List<T> topics, Function<T, String> name, Function<T, List<Integer>> indexes) {
        if (topics == null) {
            return null;
        }
        return topics.stream()
                .flatMap(topic ->
                        indexes.apply(topic).stream().map(index -> new TopicPartition(name.apply(topic), index)))
                .toList();
    }

    private static <R> Map<String, List<R>> byTopic(
            Map<TopicPartition, CommittedOffset> offsets, BiFunction<Integer, CommittedOffset, R> row) {
        Map<String, List<R>> rows = new LinkedHashMap<>();
        offsets.forEach((partition, committed) -> rows.computeIfAbsent(partition.topic(), name -> new ArrayList<>())
                .add(row.apply(partition.partition(), committed)));
        return rows;
    }
}

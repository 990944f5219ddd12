package dev.klamm.dashboard.client;

import dev.klamm.ops.OffsetRange;
import dev.klamm.ops.PartitionLists;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Sends ListOffsets to leaders. Never fails: a partition whose leader returns no offset is left out of the result. */
public record OffsetClient(ClusterClient client) {
    private static final int VERSION = 8;
    private static final int CONSUMER = -1;
    private static final byte READ_UNCOMMITTED = 0;
    private static final byte READ_COMMITTED = 1;
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;
    private static final long EARLIEST_LOCAL = -4;

    public Future<Map<TopicPartition, OffsetRange>> ranges(Collection<TopicPartition> partitions) {
        Future<Map<TopicPartition, Long>> starts = listOffsets(partitions, EARLIEST);
        Future<Map<TopicPartition, Long>> ends = listOffsets(partitions, LATEST);
        return Future.all(starts, ends).map(both -> {
            Map<TopicPartition, OffsetRange> ranges = new HashMap<>();
            starts.result().forEach((partition, start) -> {
                Long end = ends.result().get(partition);
                if (end != null) {
                    ranges.put(partition, new OffsetRange(start, end));
                }
            });
            return ranges;
        });
    }

    /** The last stable offsets, at which consumers with read_committed stop. */
    public Future<Map<TopicPartition, Long>> stableOffsets(Collection<TopicPartition> partitions) {
        return listOffsets(partitions, partition -> LATEST, READ_COMMITTED);
    }

    /** The local log start offsets, below which only the remote tier has records. */
    public Future<Map<TopicPartition, Long>> localStarts(Collection<TopicPartition> partitions) {
        return listOffsets(partitions, EARLIEST_LOCAL);
    }

    /** The first offset at or after the time, or {@code Long.MAX_VALUE} where no record is that new. */
    public Future<Map<TopicPartition, Long>> after(Collection<TopicPartition> partitions, long timeMs) {
        return listOffsets(partitions, Math.max(0, timeMs));
    }

    /** With a time for each partition. */
    public Future<Map<TopicPartition, Long>> after(Map<TopicPartition, Long> timesMs) {
        return listOffsets(
                timesMs.keySet(), partition -> Math.max(0, timesMs.getOrDefault(partition, 0L)), READ_UNCOMMITTED);
    }

    private Future<Map<TopicPartition, Long>> listOffsets(Collection<TopicPartition> partitions, long timestamp) {
        return listOffsets(partitions, partition -> timestamp, READ_UNCOMMITTED);
    }

    private Future<Map<TopicPartition, Long>> listOffsets(
            Collection<TopicPartition> partitions, ToLongFunction<TopicPartition> timestamp, byte isolation) {
        Map<TopicPartition, Long> found = new HashMap<>();
        List<Future<?>> responses = new ArrayList<>();
        for (var led : client.byLeader(partitions).entrySet()) {
            responses.add(client.sendRead(
                            led.getKey(),
                            Apis.LIST_OFFSETS,
                            VERSION,
                            request(led.getValue(), timestamp).setIsolationLevel(isolation))
                    .andThen(outcome -> {
                        if (outcome.succeeded()) {
                            collect(outcome.result(), found);
                        }
                    }));
        }
        return Future.join(responses).transform(done -> Future.succeededFuture(found));
    }

    private static ListOffsetsRequestData request(
            List<TopicPartition> partitions, ToLongFunction<TopicPartition> timestamp) {
        return new ListOffsetsRequestData()
                .setReplicaId(CONSUMER)
                .setTopics(PartitionLists.byTopic(
                        partitions,
                        id -> new ListOffsetsPartition()
                                .setPartitionIndex(id.partition())
                                .setTimestamp(timestamp.applyAsLong(id)),
                        (topic, entries) ->
                                new ListOffsetsTopic().setName(topic).setPartitions(entries)));
    }

    private static void collect(ListOffsetsResponseData response, Map<TopicPartition, Long> found) {
        for (var topic : response.topics()) {
            for (var partition : topic.partitions()) {
                if (partition.errorCode() == Errors.NONE.code()) {
                    found.put(
                            new TopicPartition(topic.name(), partition.partitionIndex()),
                            partition.offset() < 0 ? Long.MAX_VALUE : partition.offset());
                }
            }
        }
    }
}

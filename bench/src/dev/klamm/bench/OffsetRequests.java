package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Commits and fetches one offset for all partitions of a topic, as a consumer with manual assignment does. */
record OffsetRequests(BenchmarkTopic topic) {
    private static final short COMMIT_VERSION = 8;
    private static final short FETCH_VERSION = 7;

    /** Has the cluster create {@code __consumer_offsets}, and waits until every coordinator serves. */
    static void awaitCoordinators(ProcessCluster cluster) throws Exception {
        cluster.admin()
                .listConsumerGroupOffsets("first")
                .partitionsToOffsetAndMetadata()
                .get();
        cluster.awaitWhole("__consumer_offsets");
        cluster.admin().listGroups().all().get();
    }

    ByteBuffer commit(String group, long offset) {
        List<OffsetCommitRequestPartition> partitions = IntStream.range(0, topic.partitions())
                .mapToObj(index -> new OffsetCommitRequestPartition()
                        .setPartitionIndex(index)
                        .setCommittedOffset(offset))
                .toList();
        var request = new OffsetCommitRequestData()
                .setGroupId(group)
                .setTopics(List.of(
                        new OffsetCommitRequestTopic().setName(topic.name()).setPartitions(partitions)));
        return RequestFrames.frame(0, request, COMMIT_VERSION);
    }

    /** Throws if any partition was refused. */
    void receiveCommitted(LoadConnection coordinator) throws IOException {
        var response = new OffsetCommitResponseData(coordinator.receive(), COMMIT_VERSION);
        response.topics()
                .get(0)
                .partitions()
                .forEach(each -> Errors.forCode(each.errorCode()).maybeThrow());
    }

    /** False if the broker does not serve the group. Throws if it does, but any partition lacks this offset. */
    boolean isServed(LoadConnection broker, String group, long offset) throws IOException {
        broker.send(RequestFrames.frame(
                0, new OffsetFetchRequestData().setGroupId(group).setTopics(null), FETCH_VERSION));
        var response = new OffsetFetchResponseData(broker.receive(), FETCH_VERSION);
        long intact = response.topics().stream()
                .flatMap(each -> each.partitions().stream())
                .filter(each -> each.committedOffset() == offset)
                .count();
        if (response.errorCode() == 0 && intact != topic.partitions()) {
            throw new IllegalStateException("Group " + group + " has lost offsets.");
        }
        return response.errorCode() == 0;
    }
}

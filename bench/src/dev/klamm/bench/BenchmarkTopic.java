package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;

/** A topic with a replica on every broker. It tracks the offset that each partition's next write must get. */
final class BenchmarkTopic {
    private static final AtomicInteger CREATED = new AtomicInteger();
    private static final Duration POLL = Duration.ofMillis(10);

    private final ProcessCluster cluster;
    private final String name = "bench-%04d".formatted(CREATED.incrementAndGet());
    private final int[] leaderPorts;
    private final long[] endOffsets;

    private BenchmarkTopic(ProcessCluster cluster, int partitions) {
        this.cluster = cluster;
        this.leaderPorts = new int[partitions];
        this.endOffsets = new long[partitions];
    }

    /** Returns once each partition has committed a first record, so that no round pays for opening it. */
    static BenchmarkTopic create(ProcessCluster cluster, int partitions, Map<String, String> configs)
            throws ExecutionException, InterruptedException {
        BenchmarkTopic topic = new BenchmarkTopic(cluster, partitions);
        NewTopic wanted =
                new NewTopic(topic.name, partitions, (short) cluster.brokers().size());
        cluster.admin().createTopics(List.of(wanted.configs(configs))).all().get();
        cluster.awaitWhole(topic.name);
        cluster.await("the first writes to " + topic.name, POLL, () -> topic.tryFirstWrites(false));
        return topic;
    }

    /** Returns as soon as a broker that may still be starting has created the topic and acknowledged a record. */
    static BenchmarkTopic createByWriting(ProcessCluster cluster) {
        BenchmarkTopic topic = new BenchmarkTopic(cluster, 1);
        cluster.await("the first acknowledged record", POLL, () -> topic.tryFirstWrites(true));
        return topic;
    }

    String name() {
        return name;
    }

    int partitions() {
        return endOffsets.length;
    }

    int leaderPort(int partition) {
        return leaderPorts[partition];
    }

    long endOffset(int partition) {
        return endOffsets[partition];
    }

    /** Waits until a starting broker accepts a write, and checks that it has lost no records. */
    void awaitWrite(int partition) {
        long acknowledged = endOffsets[partition];
        cluster.await("a write to " + name, POLL, () -> tryFirstWrite(partition, 0));
        if (endOffsets[partition] <= acknowledged) {
            throw new IllegalStateException(name + " has lost records.");
        }
    }

    /** Checks a produce response. */
    void onProduced(int partition, short errorCode, long baseOffset, int records) {
        Errors.forCode(errorCode).maybeThrow();
        if (baseOffset != endOffsets[partition]) {
            throw new IllegalStateException("%s-%d took a write at offset %d in place of %d."
                    .formatted(name, partition, baseOffset, endOffsets[partition]));
        }
        endOffsets[partition] += records;
    }

    /** Returns once the files are gone, so that no round pays for removing them. */
    void delete() throws ExecutionException, InterruptedException {
        cluster.admin().deleteTopics(List.of(name)).all().get();
        for (ProcessCluster.Node node : cluster.brokers()) {
            cluster.await("the removal of " + name, POLL, () -> {
                try (Stream<Path> folders = Files.list(node.data())) {
                    return folders.noneMatch(
                            folder -> folder.getFileName().toString().startsWith(name));
                }
            });
        }
    }

    private boolean tryFirstWrites(boolean create) throws IOException {
        List<MetadataResponsePartition> partitions;
        try (LoadConnection any = new LoadConnection(cluster.brokers().get(0).port())) {
            partitions = any.metadata(create, name).topics().find(name).partitions();
        }
        for (MetadataResponsePartition partition : partitions) {
            int index = partition.partitionIndex();
            if (endOffsets[index] == 0 && (partition.leaderId() < 0 || !tryFirstWrite(index, partition.leaderId()))) {
                return false;
            }
        }
        return !partitions.isEmpty();
    }

    private boolean tryFirstWrite(int partition, int leaderId) throws IOException {
        leaderPorts[partition] = cluster.brokers().get(leaderId).port();
        try (LoadConnection leader = new LoadConnection(leaderPorts[partition])) {
            leader.send(RequestFrames.produce(0, name, partition, RequestFrames.ACKS_ALL, RequestFrames.batch(1, 100)));
            PartitionProduceResponse response = leader.receiveProduced();
            if (response.errorCode() != 0) {
                return false;
            }
            endOffsets[partition] = response.baseOffset() + 1;
            return true;
        }
    }
}

package dev.klamm.tier;

import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;

/** One tiered partition with small segments and the least local retention, and the values written to it. */
final class TieredTopicFixture {
    final TopicPartition partition;
    final List<String> written = new ArrayList<>();
    private final Clients clients;
    private final Admin admin;

    TieredTopicFixture(Clients clients, Admin admin, String name, List<Integer> replicas, int segmentBytes) {
        this.clients = clients;
        this.admin = admin;
        this.partition = new TopicPartition(name, 0);
        clients.createTopic(new NewTopic(name, Map.of(0, replicas))
                .configs(Map.of(
                        "remote.storage.enable", "true",
                        "local.retention.bytes", "1",
                        "retention.ms", "-1",
                        "segment.bytes", Integer.toString(segmentBytes))));
    }

    static Map<String, String> brokerSettings(String uri) {
        return new HashMap<>(Map.of(
                "remote.log.storage.system.enable", "true",
                "remote.log.storage.uri", uri,
                "remote.log.manager.task.interval.ms", "100",
                "log.retention.check.interval.ms", "20",
                "log.flush.scheduler.interval.ms", "20"));
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .ignoreExceptions()
                .until(condition);
    }

    void write(int count, int valueBytes) {
        List<String> values = IntStream.range(written.size(), written.size() + count)
                .mapToObj(offset -> offset + "x".repeat(valueBytes))
                .toList();
        clients.write(partition.topic(), 0, values);
        written.addAll(values);
    }

    List<String> read() {
        return clients.read(partition.topic(), 0);
    }

    /** Reads until it has at least as many records as were written. */
    List<String> readCommitted() {
        List<String> read = new ArrayList<>();
        try (var consumer = clients.consumer(Map.of("isolation.level", "read_committed"))) {
            consumer.assign(List.of(partition));
            eventually(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> read.add(record.value()));
                return read.size() >= written.size();
            });
        }
        return read;
    }

    long offset(OffsetSpec query) throws Exception {
        return list(query).offset();
    }

    int epoch(OffsetSpec query) throws Exception {
        return list(query).leaderEpoch().orElse(-1);
    }

    void awaitLocalStartPast(long offset) {
        eventually(() -> offset(OffsetSpec.earliestLocal()) > offset);
    }

    TopicDescription describe() throws Exception {
        return admin.describeTopics(List.of(partition.topic()))
                .allTopicNames()
                .get()
                .get(partition.topic());
    }

    void awaitInSync(int replicas) {
        eventually(() -> describe().partitions().get(0).isr().size() == replicas);
    }

    private ListOffsetsResultInfo list(OffsetSpec query) throws Exception {
        return admin.listOffsets(Map.of(partition, query))
                .partitionResult(partition)
                .get();
    }
}

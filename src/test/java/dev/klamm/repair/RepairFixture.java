package dev.klamm.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.awaitility.core.ThrowingRunnable;

/** Brokers in this process around a ZooKeeper of their own, so that any of them can be stopped. */
final class RepairFixture implements AutoCloseable {
    static final int SEGMENT_BYTES = 20_000;

    final LocalCluster cluster;
    final Clients clients;
    final Admin admin;

    private final EmbeddedZooKeeper zooKeeper;

    RepairFixture(Path root, Map<String, String> settings) {
        zooKeeper = EmbeddedZooKeeper.startStandalone(root.resolve("zookeeper"), 0);
        Map<String, String> all = new HashMap<>(settings);
        all.put("zookeeper.connect", zooKeeper.connectString());
        all.put("log.flush.scheduler.interval.ms", "50");
        all.put("log.cleaner.backoff.ms", "20");
        cluster = LocalCluster.start(3, all);
        clients = cluster.clients();
        admin = clients.admin();
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .ignoreExceptions()
                .untilAsserted(assertion);
    }

    /** One partition, whose first replica leads. Each setting is "key=value". */
    void createTopic(String topic, List<Integer> replicas, String... settings) {
        Map<String, String> configs = new HashMap<>(Map.of("segment.bytes", Integer.toString(SEGMENT_BYTES)));
        for (String setting : settings) {
            configs.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
        }
        clients.createTopic(new NewTopic(topic, Map.of(0, replicas)).configs(configs));
    }

    /** Writes batches of about 2 kB with one record each, and returns the values. */
    List<String> write(String topic, int count) {
        List<String> values = IntStream.range(0, count)
                .mapToObj(index -> index + "x".repeat(1000))
                .toList();
        try (var producer = clients.producer(Map.of("batch.size", "1"))) {
            var acks = values.stream()
                    .map(value -> producer.send(new ProducerRecord<>(topic, value, value)))
                    .toList();
            acks.forEach(ack -> assertThat(ack).succeedsWithin(Clients.TIMEOUT));
        }
        return values;
    }

    /** What a consumer gets from the start to the end, each as "offset:key=value". */
    List<String> readCommitted(String topic) {
        var partition = new TopicPartition(topic, 0);
        List<String> read = new ArrayList<>();
        try (var consumer = clients.consumer(Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", "10"))) {
            consumer.assign(List.of(partition));
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            await().atMost(Clients.TIMEOUT)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        consumer.poll(Duration.ofMillis(100))
                                .forEach(each -> read.add(each.offset() + ":" + each.key() + "=" + each.value()));
                        return consumer.position(partition) >= end;
                    });
        }
        return read;
    }

    Path folder(int broker, String topic) {
        return cluster.plan().logDir(broker).resolve(topic + "-0");
    }

    List<Path> segments(int broker, String topic) throws IOException {
        return LogFixture.files(folder(broker, topic), SegmentNames.LOG);
    }

    static long baseOf(Path segment) {
        return SegmentNames.offsetOf(segment.getFileName().toString(), SegmentNames.LOG);
    }

    /** The replica's segments, joined. */
    byte[] bytes(int broker, String topic) throws IOException {
        var all = new ByteArrayOutputStream();
        for (Path segment : segments(broker, topic)) {
            all.write(Files.readAllBytes(segment));
        }
        return all.toByteArray();
    }

    Roles state(String topic) throws Exception {
        TopicPartitionInfo state = admin.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .partitions()
                .get(0);
        return new Roles(
                state.leader() == null ? -1 : state.leader().id(),
                state.isr().stream().map(Node::id).toList());
    }

    record Roles(int leader, List<Integer> isr) {}

    void awaitInSync(String topic, Integer... brokers) {
        eventually(() -> assertThat(state(topic).isr()).containsExactlyInAnyOrder(brokers));
    }

    CommandRunner commands() {
        return new CommandRunner(cluster.bootstrapServers());
    }

    String get(int broker, String path) throws IOException {
        try (InputStream in =
                cluster.broker(broker).dashboard().resolve(path).toURL().openStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    @Override
    public void close() {
        admin.close();
        cluster.close();
        zooKeeper.close();
    }
}

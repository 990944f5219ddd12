package dev.klamm.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which records two brokers keep in stray folders. ZooKeeper is external, so that either can run alone. */
@Tag("faults")
class StrayFoldersIT {
    @TempDir
    Path root;

    private final Map<Integer, BrokerProcess> brokers = new HashMap<>();
    private EmbeddedZooKeeper zooKeeper;
    private ClusterPlan plan;
    private Clients clients;
    private Admin admin;

    @BeforeEach
    void startCluster() throws IOException {
        zooKeeper = EmbeddedZooKeeper.startStandalone(root.resolve("zookeeper"), 0);
        plan = new ClusterPlan(
                root,
                2,
                Map.of(
                        "zookeeper.connect", zooKeeper.connectString(),
                        "zookeeper.session.timeout.ms", "4000",
                        "unclean.leader.election.enable", "true",
                        "replica.high.watermark.checkpoint.interval.ms", "3600000"));
        clients = new Clients(plan.bootstrapServers(), Map.of("reconnect.backoff.max.ms", "100"));
        start(1);
        start(2);
        admin = clients.admin();
        eventually(() -> assertThat(admin.describeCluster().nodes().get()).hasSize(2));
    }

    @AfterEach
    void stopCluster() {
        admin.close();
        brokers.values().forEach(BrokerProcess::close);
        zooKeeper.close();
    }

    @Test
    void anUncleanElectionKeepsTheTruncatedRecordsAndShowsThemUntilTheCommandRemovesThem() throws IOException {
        create("t", 1, 2);
        brokers.get(2).terminate();
        clients.write("t", 0, List.of("lost 1", "lost 2"));
        brokers.get(1).kill(); // Its high watermark was never checkpointed.
        start(2);
        clients.write("t", 0, List.of("new"));

        start(1);
        awaitIsr("t", 1, 2);

        assertThat(clients.read("t", 0)).containsExactly("first", "new");
        assertThat(folders(1, "t")).hasSize(2);
        Path stray = folders(1, "t").get(1);
        assertThat(valuesIn(stray.resolve("00000000000000000001.log"))).containsExactly("lost 1", "lost 2");
        assertThat(brokers.get(1).output()).contains("t-0 has set aside the offsets 1 to 2", stray.toString());
        eventually(() -> assertThat(get(2, "/api/v1/cluster")).contains("of broker 1 holds 1 stray folder"));
        assertThat(get(1, "/metrics")).containsPattern("klamm_log_dir_stray_folders\\{.*} 1");
        assertThat(strays("list")).contains(stray.toString());

        strays("remove", "--all", "--yes");

        assertThat(folders(1, "t")).containsExactly(plan.logDir(1).resolve("t-0"));
        eventually(() -> assertThat(get(1, "/metrics")).containsPattern("klamm_log_dir_stray_folders\\{.*} 0"));
        eventually(() -> assertThat(get(2, "/api/v1/cluster")).doesNotContain("stray"));
    }

    @Test
    void movesAndDeletionsLeaveNothingBehindEvenOnABrokerThatWasDown() throws Exception {
        List<String> topics = List.of("moved", "deleted", "moved-later", "deleted-later");
        topics.forEach(topic -> create(topic, 1, 2));

        moveToBroker1("moved");
        admin.deleteTopics(List.of("deleted")).all().get();
        eventually(() -> assertThat(folders(2, "moved")).isEmpty());
        eventually(() -> assertThat(folders(2, "deleted")).isEmpty());

        brokers.get(2).terminate();
        moveToBroker1("moved-later");
        admin.deleteTopics(List.of("deleted-later")).all().get();
        brokers.get(1).terminate(); // The next controller does not know that broker 2 has a log left.
        start(1);
        awaitIsr("moved-later", 1);
        start(2);

        topics.forEach(topic -> eventually(() -> assertThat(folders(2, topic)).isEmpty()));
        assertThat(folders(1, "deleted")).isEmpty();
        assertThat(clients.read("moved-later", 0)).containsExactly("first");
    }

    private void start(int id) {
        Optional.ofNullable(brokers.put(id, BrokerProcess.launch(plan.settings(id))))
                .ifPresent(BrokerProcess::close);
        brokers.get(id).awaitBanner();
    }

    private void create(String topic, Integer... replicas) {
        clients.createTopic(new NewTopic(topic, Map.of(0, List.of(replicas))));
        clients.write(topic, 0, List.of("first"));
    }

    private void moveToBroker1(String topic) {
        var target = Optional.of(new NewPartitionReassignment(List.of(1)));
        eventually(() -> admin.alterPartitionReassignments(Map.of(new TopicPartition(topic, 0), target))
                .all()
                .get());
        eventually(() -> assertThat(
                        admin.listPartitionReassignments().reassignments().get())
                .isEmpty());
    }

    private void awaitIsr(String topic, Integer... members) {
        eventually(() -> assertThat(admin.describeTopics(List.of(topic))
                        .allTopicNames()
                        .get()
                        .get(topic)
                        .partitions()
                        .get(0)
                        .isr())
                .map(Node::id)
                .containsExactlyInAnyOrder(members));
    }

    /** The partition's own folder comes first. */
    private List<Path> folders(int id, String topic) throws IOException {
        try (Stream<Path> entries = Files.list(plan.logDir(id))) {
            return entries.filter(entry -> entry.getFileName().toString().startsWith(topic + "-0"))
                    .sorted()
                    .toList();
        }
    }

    private String get(int id, String path) throws IOException {
        try (InputStream body =
                brokers.get(id).dashboard().resolve(path).toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    /** Runs the command for broker 1. */
    private String strays(String... arguments) {
        List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA));
        command.addAll(BrokerProcess.program());
        command.add("strays");
        command.addAll(List.of(arguments));
        command.addAll(List.of("--override", "log.dirs=" + plan.logDir(1)));
        return ChildProcess.run(root, Map.of(), command);
    }

    private static List<String> valuesIn(Path segment) throws IOException {
        List<String> values = new ArrayList<>();
        MemoryRecords.readableRecords(ByteBuffer.wrap(Files.readAllBytes(segment)))
                .records()
                .forEach(record -> values.add(UTF_8.decode(record.value()).toString()));
        return values;
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Clients.TIMEOUT).ignoreExceptions().untilAsserted(assertion);
    }
}

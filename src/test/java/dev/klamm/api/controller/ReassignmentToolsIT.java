package dev.klamm.api.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kafka's own {@code reassign-partitions} and {@code leader-election}, unchanged, against Klamm under a writer. */
@Tag("external")
class ReassignmentToolsIT {
    private static final String PROPOSAL = "Proposed partition reassignment configuration";

    private static LocalCluster cluster;
    private static Clients clients;
    private static Admin admin;

    @TempDir
    private Path directory;

    private KafkaTools tools;
    private String topic;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(3);
        clients = cluster.clients();
        admin = clients.admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    static List<KafkaRelease> releases() {
        return List.of(KafkaRelease.V3_9, KafkaRelease.V4_4);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void brokerIsAddedAndAnotherRemoved(KafkaRelease release) throws Exception {
        begin(release, "spread", Map.of(0, List.of(1, 2), 1, List.of(2, 1), 2, List.of(1, 2)));
        List<String> written;
        try (var writer = new SteadyWriter(clients, new TopicPartition(topic, 0))) {
            writer.awaitProgress();
            carryOut(generate("1,2,3"));
            awaitBrokers(1, 2, 3);

            carryOut(generate("2,3"));
            awaitBrokers(2, 3);
            written = writer.finish();
        }

        assertThat(clients.read(topic, 0)).isEqualTo(written);
        await().atMost(Clients.TIMEOUT)
                .untilAsserted(() ->
                        assertThat(cluster.plan().logDir(1)).isDirectoryNotContaining("glob:**/" + topic + "-[0-9]"));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void throttledMoveIsListedAndCancelled(KafkaRelease release) throws Exception {
        begin(release, "slow", Map.of(0, List.of(1)));
        clients.write(topic, 0, Collections.nCopies(20, "x".repeat(500_000)));
        String plan = planFor("[2]");

        reassign("--execute", plan, "--throttle=1024");
        assertThat(reassign("--list")).contains(topic + "-0: replicas: 2,1. adding: 2. removing: 1.");
        assertThat(reassign("--verify", plan)).contains("is still in progress");

        assertThat(reassign("--cancel", plan))
                .contains("Successfully cancelled partition reassignment for: " + topic + "-0");
        assertThat(reassign("--list")).contains("No partition reassignments found");
        awaitBrokers(1);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void preferredLeaderIsElected(KafkaRelease release) throws Exception {
        begin(release, "led", Map.of(0, List.of(1, 2)));
        carryOut(planFor("[2,1]"));

        assertThat(elect("preferred"))
                .contains("Successfully completed leader election (PREFERRED) for partitions " + topic + "-0");
        await().atMost(Clients.TIMEOUT).until(() -> partitions().get(0).leader().id() == 2);
        assertThat(elect("preferred")).contains("Valid replica already elected");
        assertThat(elect("unclean")).contains("Valid replica already elected");
    }

    private void begin(KafkaRelease release, String name, Map<Integer, List<Integer>> assignment) {
        tools = KafkaTools.of(release);
        topic = name + release.version().charAt(0);
        clients.createTopic(new NewTopic(topic, assignment));
        await().atMost(Clients.TIMEOUT)
                .until(() -> cluster.plan().ids().stream()
                        .allMatch(id -> cluster.broker(id).metadata().topic(topic) != null));
    }

    private String generate(String brokers) throws IOException {
        Path topics = Files.writeString(
                directory.resolve("topics.json"), "{\"version\":1,\"topics\":[{\"topic\":\"" + topic + "\"}]}");
        String output = reassign("--generate", "--topics-to-move-json-file=" + topics, "--broker-list=" + brokers);
        return planOption(output.substring(output.indexOf(PROPOSAL) + PROPOSAL.length()));
    }

    private String planFor(String replicas) throws IOException {
        return planOption("{\"version\":1,\"partitions\":[{\"topic\":\"" + topic + "\",\"partition\":0,\"replicas\":"
                + replicas + "}]}");
    }

    private String planOption(String json) throws IOException {
        return "--reassignment-json-file=" + Files.writeString(directory.resolve("plan.json"), json.strip());
    }

    private void carryOut(String plan) {
        assertThat(reassign("--execute", plan, "--throttle=10000000"))
                .contains("Successfully started partition reassignment");
        await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .untilAsserted(() -> assertThat(reassign("--verify", plan))
                        .contains("is completed", "Clearing topic-level throttles")
                        .doesNotContain("still in progress", "no active reassignment"));
    }

    private String reassign(String... arguments) {
        List<String> all = new ArrayList<>(List.of(arguments));
        all.add("--bootstrap-server=" + cluster.bootstrapServers());
        return tools.run("reassign-partitions", all.toArray(String[]::new));
    }

    private String elect(String type) {
        return tools.run(
                "leader-election",
                "--bootstrap-server=" + cluster.bootstrapServers(),
                "--election-type=" + type,
                "--topic=" + topic,
                "--partition=0");
    }

    private void awaitBrokers(Integer... ids) {
        await().atMost(Clients.TIMEOUT)
                .untilAsserted(() -> assertThat(partitions().stream()
                                .flatMap(partition -> partition.replicas().stream())
                                .map(Node::id)
                                .distinct())
                        .containsExactlyInAnyOrder(ids));
    }

    private List<TopicPartitionInfo> partitions() throws Exception {
        return admin.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .partitions();
    }
}

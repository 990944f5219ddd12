package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.NotEnoughReplicasException;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers with no settings for replication. ZooKeeper is external, so that two of them can be down. */
@Tag("faults")
class SafeDefaultsIT {
    private static final String MIN_ISR = "min.insync.replicas";

    private final Map<Integer, BrokerProcess> brokers = new HashMap<>();
    private Path root;
    private EmbeddedZooKeeper zooKeeper;
    private ClusterPlan plan;
    private Clients clients;
    private Admin admin;

    @BeforeEach
    void startZooKeeper(@TempDir Path directory) {
        root = directory;
        zooKeeper = EmbeddedZooKeeper.startStandalone(root.resolve("zookeeper"), 0);
        plan = new ClusterPlan(root, 3, Map.of("zookeeper.connect", zooKeeper.connectString()));
        clients = new Clients(plan.bootstrapServers());
        admin = clients.admin();
    }

    @AfterEach
    void stopAll() {
        admin.close();
        brokers.values().forEach(BrokerProcess::close);
        zooKeeper.close();
    }

    @Test
    void topicCreatedWhileABrokerIsDownGetsThreeReplicasAndThenNeedsTwo() throws Exception {
        start(1);
        start(2);
        CreateTopicsResult created =
                admin.createTopics(List.of(withNoFactor("orders"), withNoFactor("pinned"), withNoFactor("mixed")));
        assertThat(created.replicationFactor("orders").get()).isEqualTo(2);
        assertThat(created.config("orders").get().get(MIN_ISR).value()).isEqualTo("1");
        admin.createPartitions(Map.of("orders", NewPartitions.increaseTo(2)))
                .all()
                .get();
        admin.createPartitions(Map.of("mixed", NewPartitions.increaseTo(2, List.of(List.of(1, 2)))))
                .all()
                .get();
        clients.write("orders", 0, List.of("early"));
        clients.write("automatic", 0, List.of("early"));
        klamm("topics", "set-replicas", "pinned", "2", "--yes", "--bootstrap-server", plan.bootstrapServers());

        // Broker 1 is the controller.
        brokers.get(1).close();
        start(1, 3);

        awaitInSync("orders", 3, 3);
        awaitInSync("automatic", 3);
        awaitInSync("pinned", 2);
        awaitInSync("mixed", 3, 2);
        assertThat(minIsrOf("pinned").value()).isEqualTo("1");
        assertThat(minIsrOf("mixed").value()).isEqualTo("1");
        eventually(() -> assertThat(dashboard("/api/v1/partitions?topic=mixed"))
                .containsSubsequence("\"minInSyncReplicas\":2", "\"minInSyncReplicas\":1"));
        eventually(() -> assertThat(minIsrOf("orders").value()).isEqualTo("2"));
        assertThat(minIsrOf("orders").isDefault()).isTrue();

        leaveOnlyBrokerThree();
        assertRefusesWrites("orders");
        eventually(() -> assertThat(dashboard("/metrics")).containsPattern("klamm_partitions_under_min_isr 4\\b"));
        eventually(() -> assertThat(dashboard("/api/v1/partitions?topic=orders&state=underMinIsr"))
                .contains("\"minInSyncReplicas\":2"));

        var one = new AlterConfigOp(new ConfigEntry(MIN_ISR, "1"), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(topic("orders"), List.of(one)))
                .all()
                .get();
        clients.write("orders", 0, List.of("late"));
        assertThat(clients.read("orders", 0)).containsExactly("early", "late");
    }

    @Test
    void adoptedClusterKeepsKafkasDefaultsUntilItIsFinalized() throws Exception {
        try (var probe = new ZooKeeperProbe(zooKeeper.connectString())) {
            probe.call(ClusterBootstrap::establish);
            probe.write(Write.delete(ZnodePaths.FINALIZED, Write.ANY_VERSION));
        }
        start(1, 2, 3);
        CreateTopicsResult before =
                admin.createTopics(List.of(withNoFactor("lone"), new NewTopic("old", 1, (short) 3)));
        assertThat(before.replicationFactor("lone").get()).isOne();
        assertThat(before.config("old").get().get(MIN_ISR).value()).isEqualTo("1");
        before.all().get();

        Path file =
                Files.writeString(root.resolve("server.properties"), "zookeeper.connect=" + zooKeeper.connectString());
        assertThat(klamm("finalize", file.toString(), "--yes"))
                .contains(MIN_ISR, "default.replication.factor", "log.flush.unreplicated.writes");

        for (int id : plan.ids()) {
            var broker = new ConfigResource(ConfigResource.Type.BROKER, Integer.toString(id));
            eventually(() -> assertThat(
                            settingOf(broker, "default.replication.factor").value())
                    .isEqualTo("3"));
        }
        CreateTopicsResult after = admin.createTopics(List.of(withNoFactor("new")));
        assertThat(after.replicationFactor("new").get()).isEqualTo(3);
        assertThat(after.config("new").get().get(MIN_ISR).value()).isEqualTo("2");
        awaitInSync("lone", 1);
        awaitInSync("old", 3);
        leaveOnlyBrokerThree();
        assertRefusesWrites("old");
    }

    private void start(int... ids) {
        for (int id : ids) {
            brokers.put(id, BrokerProcess.launch(plan.settings(id)));
        }
        brokers.values().forEach(BrokerProcess::awaitBanner);
        for (BrokerProcess broker : brokers.values()) {
            eventually(() -> assertThat(read(broker, "/metrics")).contains("klamm_brokers " + brokers.size()));
        }
    }

    private void leaveOnlyBrokerThree() {
        brokers.get(1).terminate();
        brokers.get(2).terminate();
    }

    private void assertRefusesWrites(String topic) {
        eventually(() -> assertThat(partitionsOf(topic).get(0).isr()).hasSize(1));
        try (var producer = clients.producer(Map.of("enable.idempotence", false, "retries", 0))) {
            eventually(() -> assertThatThrownBy(() -> producer.send(new ProducerRecord<>(topic, 0, null, "refused"))
                            .get())
                    .hasCauseInstanceOf(NotEnoughReplicasException.class)
                    .hasMessageContaining(MIN_ISR + " is 2"));
        }
    }

    /** {@code replicas} is the number of replicas that each partition must have. */
    private void awaitInSync(String topic, Integer... replicas) {
        eventually(() -> assertThat(partitionsOf(topic))
                .allMatch(partition -> partition.isr().containsAll(partition.replicas()))
                .extracting(partition -> partition.replicas().size())
                .containsExactly(replicas));
    }

    private List<TopicPartitionInfo> partitionsOf(String topic) throws Exception {
        return admin.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .partitions();
    }

    private ConfigEntry minIsrOf(String topic) throws Exception {
        return settingOf(topic(topic), MIN_ISR);
    }

    private ConfigEntry settingOf(ConfigResource resource, String key) throws Exception {
        return admin.describeConfigs(List.of(resource))
                .all()
                .get()
                .get(resource)
                .get(key);
    }

    private String dashboard(String path) throws IOException {
        return read(brokers.get(3), path);
    }

    private static String read(BrokerProcess broker, String path) throws IOException {
        try (InputStream body = broker.dashboard().resolve(path).toURL().openStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private String klamm(String... arguments) {
        try (BrokerProcess command = BrokerProcess.launch(root, Map.of(), List.of(arguments))) {
            assertThat(command.awaitExit()).as(command::output).isZero();
            return command.output();
        }
    }

    private static NewTopic withNoFactor(String name) {
        return new NewTopic(name, Optional.empty(), Optional.empty());
    }

    private static ConfigResource topic(String name) {
        return new ConfigResource(ConfigResource.Type.TOPIC, name);
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Clients.TIMEOUT).ignoreExceptions().untilAsserted(assertion);
    }
}

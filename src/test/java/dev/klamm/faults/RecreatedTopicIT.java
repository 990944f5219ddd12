package dev.klamm.faults;

import static dev.klamm.testing.Clients.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.metadata.InternalTopic;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A topic on broker 1 is deleted and created again while broker 2, the coordinator, cannot see it. */
@Tag("faults")
class RecreatedTopicIT {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final TopicPartition KEPT = new TopicPartition("kept", 0);
    private static final Map<TopicPartition, OffsetAndMetadata> OFFSETS =
            Map.of(ORDERS, new OffsetAndMetadata(5), KEPT, new OffsetAndMetadata(3));
    private static final String PLAIN = "plain";
    private static final String TRANSACTIONAL = "transactional";

    private ClusterPlan plan;
    private BrokerProcess controller;
    private BrokerProcess coordinator;
    private Clients clients;
    private Admin admin;

    @BeforeEach
    void start(@TempDir Path directory) {
        plan = new ClusterPlan(
                directory,
                2,
                Map.of(
                        "auto.create.topics.enable", "false",
                        "auto.leader.rebalance.enable", "false",
                        "offsets.topic.replication.factor", "1",
                        "transaction.state.log.replication.factor", "1",
                        "transaction.state.log.min.isr", "1",
                        "zookeeper.session.timeout.ms", "6000"));
        controller = BrokerProcess.launch(plan.settings(1)).awaitBanner();
        coordinator = BrokerProcess.launch(plan.settings(2)).awaitBanner();
        clients = new Clients(controller.bootstrapServers());
        admin = clients.admin();
    }

    @AfterEach
    void stop() {
        admin.close();
        coordinator.close();
        controller.close();
    }

    @Test
    void aCoordinatorThatWasFrozenGivesTheNewTopicNoOffsets() throws Exception {
        commitOffsets();
        coordinator.freeze();
        recreateOrders();

        coordinator.thaw();

        assertThatOnlyTheKeptTopicHasOffsets();
    }

    @Test
    void aCoordinatorThatWasDownGivesTheNewTopicNoOffsets() throws Exception {
        commitOffsets();
        coordinator.close();
        recreateOrders();

        coordinator = BrokerProcess.launch(plan.settings(2)).awaitBanner();

        assertThatOnlyTheKeptTopicHasOffsets();
    }

    private void commitOffsets() throws Exception {
        createOn(2, InternalTopic.CONSUMER_OFFSETS);
        createOn(1, ORDERS.topic());
        createOn(1, KEPT.topic());
        try (var plain = clients.consumer(Map.of("group.id", PLAIN));
                var transactional = clients.consumer(Map.of("group.id", TRANSACTIONAL));
                var producer = clients.producer(Map.of("transactional.id", TRANSACTIONAL))) {
            plain.commitSync(OFFSETS);
            producer.initTransactions();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(OFFSETS, transactional.groupMetadata());
            producer.commitTransaction();
        }
        await().atMost(TIMEOUT).until(() -> committed(TRANSACTIONAL).equals(OFFSETS));
    }

    private void recreateOrders() throws Exception {
        await().atMost(TIMEOUT).until(() -> brokersInZooKeeper().equals(List.of("1")));
        try (Admin fresh = clients.admin()) {
            fresh.deleteTopics(List.of(ORDERS.topic())).all().get();
        }
        await().atMost(TIMEOUT).ignoreExceptions().untilAsserted(() -> createOn(1, ORDERS.topic()));
        clients.write(
                ORDERS.topic(),
                0,
                IntStream.range(0, 10).mapToObj(each -> "new" + each).toList());
    }

    private void assertThatOnlyTheKeptTopicHasOffsets() throws Exception {
        for (String group : List.of(PLAIN, TRANSACTIONAL)) {
            try (var consumer = clients.consumer(Map.of("group.id", group, "enable.auto.commit", false))) {
                consumer.assign(List.of(ORDERS));
                assertThat(consumer.position(ORDERS))
                        .as("where %s starts", group)
                        .isZero();
            }
            assertThat(committed(group)).isEqualTo(Map.of(KEPT, OFFSETS.get(KEPT)));
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> committed(String group) throws Exception {
        return admin.listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get();
    }

    private List<String> brokersInZooKeeper() {
        try (var zooKeeper = ZooKeeperProbe.of(controller)) {
            return zooKeeper.children(ZnodePaths.BROKER_IDS);
        }
    }

    private void createOn(int broker, String topic) {
        clients.createTopic(new NewTopic(topic, Map.of(0, List.of(broker))));
    }
}

package dev.klamm.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What real clients, and an operator, see of a broker at its limits. */
class CapacityLimitsTest {
    private static final Map<TopicPartition, OffsetAndMetadata> OFFSET =
            Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(1));

    private static LocalCluster cluster;
    private static Clients clients;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1, Map.of("max.groups", "1", "max.transactional.ids", "1"));
        clients = cluster.clients();
        clients.createTopic("orders", 2, 1);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void aNewGroupIsRefusedHoweverItComesUntilAnOldOneIsDeleted() throws Exception {
        commitAs("old");

        assertThatThrownBy(() -> commitAs("new")).hasMessageContaining(Errors.POLICY_VIOLATION.message());
        assertThatThrownBy(() -> joinWith("classic")).hasMessageContaining(Errors.POLICY_VIOLATION.message());
        assertThatThrownBy(() -> joinWith("consumer")).hasMessageContaining("max.groups is 1");
        commitAs("old");
        assertThat(get("/metrics"))
                .contains("klamm_limit_used{limit=\"max.groups\"} 1.0")
                .contains("klamm_limit_refusals_total{limit=\"max.groups\"}")
                .doesNotContain("klamm_limit_refusals_total{limit=\"max.groups\"} 0.0");
        await().atMost(Clients.TIMEOUT).untilAsserted(() -> {
            var overview = new JsonObject(get("/api/v1/cluster"));
            assertThat(overview.getInteger("groups")).isOne();
            assertThat(overview.encode()).contains("so it refuses new groups");
        });

        try (Admin admin = clients.admin()) {
            admin.deleteConsumerGroups(List.of("old")).all().get();
        }
        commitAs("new");
    }

    @Test
    void aNewTransactionalIdIsRefusedUntilTheLimitIsRaised() throws Exception {
        initAs("old");

        assertThatThrownBy(() -> initAs("new")).isInstanceOf(TransactionalIdAuthorizationException.class);
        initAs("old");

        set("max.transactional.ids", 2);
        initAs("new");
    }

    @Test
    void aNewProducerIsRefusedWhileKnownOnesAndTransactionsGoOn() throws Exception {
        clients.createTopic("wide", 9, 1);
        set("max.producer.ids", 8);
        try (var known = clients.producer();
                var newProducer = clients.producer();
                var transactional = clients.producer(Map.of("transactional.id", "old"))) {
            transactional.initTransactions();
            for (int partition = 0; partition < 8; partition++) {
                write(known, partition);
            }

            assertThatThrownBy(() -> write(newProducer, 0))
                    .cause()
                    .isInstanceOf(PolicyViolationException.class)
                    .hasMessageContaining("max.producer.ids is 8");
            write(known, 8);
            transactional.beginTransaction();
            write(transactional, 0);
            transactional.commitTransaction();
            assertThatThrownBy(() -> write(known, "orders", 0)).hasMessageContaining("cannot add partitions");
            assertThat(write(known, 1).offset()).isOne();

            try (Admin admin = clients.admin()) {
                admin.deleteTopics(List.of("wide")).all().get();
            }
            await().atMost(Clients.TIMEOUT)
                    .until(() -> get("/metrics").contains("klamm_limit_used{limit=\"max.producer.ids\"} 0.0"));
            assertThat(write(newProducer, "orders", 0).offset()).isZero();
        }
    }

    private static RecordMetadata write(KafkaProducer<String, String> producer, int partition) throws Exception {
        return write(producer, "wide", partition);
    }

    private static RecordMetadata write(KafkaProducer<String, String> producer, String topic, int partition)
            throws Exception {
        return producer.send(new ProducerRecord<>(topic, partition, null, "value"))
                .get();
    }

    private static void commitAs(String group) {
        try (var consumer = clients.consumer(Map.of("group.id", group))) {
            consumer.commitSync(OFFSET);
        }
    }

    private static void joinWith(String protocol) {
        try (var consumer = clients.consumer(Map.of("group.id", "new", "group.protocol", protocol))) {
            consumer.subscribe(List.of("orders"));
            consumer.poll(Clients.TIMEOUT);
        }
    }

    private static void initAs(String transactionalId) {
        try (var producer = clients.producer(Map.of("transactional.id", transactionalId))) {
            producer.initTransactions();
        }
    }

    private static void set(String limit, int value) throws Exception {
        var change = new AlterConfigOp(new ConfigEntry(limit, "" + value), AlterConfigOp.OpType.SET);
        try (Admin admin = clients.admin()) {
            admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(change)))
                    .all()
                    .get();
        }
        await().atMost(Clients.TIMEOUT)
                .pollDelay(Duration.ZERO)
                .until(() -> get("/metrics").contains("klamm_limit_max{limit=\"" + limit + "\"} " + value + ".0"));
    }

    private static String get(String path) throws IOException {
        try (InputStream body =
                cluster.broker(1).dashboard().resolve(path).toURL().openStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}

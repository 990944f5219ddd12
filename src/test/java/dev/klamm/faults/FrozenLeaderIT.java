package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A leader is replaced while frozen, and resumes with a backlog of {@code acks=1} writes in its sockets. */
@Tag("faults")
class FrozenLeaderIT {
    private static final int BACKLOG = 500;

    private final Map<Integer, BrokerProcess> brokers = new TreeMap<>();

    @AfterEach
    void stop() {
        brokers.values().forEach(BrokerProcess::close);
    }

    @Test
    void neitherTheControllerNorAnotherBrokerAcknowledgesABacklogThatItThenTruncates(@TempDir Path root)
            throws Exception {
        var plan = new ClusterPlan(root, 3, Map.of("failure.detection.timeout.ms", "2000"));
        plan.ids().forEach(id -> brokers.put(id, BrokerProcess.launch(plan.settings(id))));
        brokers.values().forEach(BrokerProcess::awaitBanner);
        var clients = new Clients(plan.bootstrapServers());

        freezeUnderAWriter(clients, "on-the-controller", controllerOf(clients));
        freezeUnderAWriter(clients, "elsewhere", controllerOf(clients) % 3 + 1);

        await().atMost(Clients.TIMEOUT)
                .untilAsserted(() -> assertThat(brokers.values().stream()
                                .map(BrokerProcess::output)
                                .collect(Collectors.joining()))
                        .containsPattern("Broker . left the ISR of .*elsewhere-0.*: it does not answer the controller")
                        .containsPattern(
                                "Broker . joined the ISR of .*elsewhere-0.*: it has caught up with the leader"));
    }

    private void freezeUnderAWriter(Clients clients, String topic, int leader) throws Exception {
        int successor = leader % 3 + 1;
        clients.createTopic(new NewTopic(topic, Map.of(0, List.of(leader, successor, successor % 3 + 1))));
        Set<String> acknowledged = ConcurrentHashMap.newKeySet();
        try (KafkaProducer<String, String> producer = clients.producer(Map.of(
                "acks",
                "1",
                "enable.idempotence",
                false,
                "batch.size",
                100,
                "max.in.flight.requests.per.connection",
                1000))) {
            producer.send(new ProducerRecord<>(topic, "opens the connection")).get();
            brokers.get(leader).freeze();
            for (int i = 0; i < BACKLOG; i++) {
                String value = "record " + i;
                var unused = producer.send(new ProducerRecord<>(topic, value), (stored, failure) -> {
                    if (failure == null) {
                        acknowledged.add(value);
                    }
                });
            }
            await().atMost(Clients.TIMEOUT).ignoreExceptions().until(() -> isReplaced(leader, topic, successor));
            brokers.get(leader).thaw();
        }

        assertThat(acknowledged).hasSize(BACKLOG);
        await().atMost(Clients.TIMEOUT).until(() -> isrSize(clients, topic) == 3);
        clients.write(topic, 0, List.of("commits all before it"));
        List<String> lost = new ArrayList<>(acknowledged);
        lost.removeAll(new HashSet<>(clients.read(topic, 0)));
        assertThat(lost.size())
                .as("records lost of %d acknowledged, %s", BACKLOG, topic)
                .isZero();
    }

    private boolean isReplaced(int leader, String topic, int witness) {
        var clients = new Clients(brokers.get(witness).bootstrapServers(), Map.of("max.block.ms", 2000));
        try (KafkaProducer<String, String> asking = clients.producer(Map.of("enable.idempotence", false))) {
            Node now = asking.partitionsFor(topic).get(0).leader();
            return now != null && now.id() != leader;
        }
    }

    private static int isrSize(Clients clients, String topic) {
        try (KafkaProducer<String, String> asking = clients.producer(Map.of("enable.idempotence", false))) {
            return asking.partitionsFor(topic).get(0).inSyncReplicas().length;
        }
    }

    private static int controllerOf(Clients clients) throws Exception {
        try (Admin admin = clients.admin()) {
            await().atMost(Clients.TIMEOUT)
                    .until(() -> admin.describeCluster().nodes().get().size() == 3);
            return admin.describeCluster().controller().get().id();
        }
    }
}

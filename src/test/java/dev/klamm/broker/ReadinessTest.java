package dev.klamm.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.metadata.PartitionInfo;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What {@code /health/ready} says of a broker whose replica a throttle keeps out of the ISR. */
class ReadinessTest {
    private static final TopicPartition PARTITION = new TopicPartition("moved", 0);

    private final LocalCluster cluster = LocalCluster.start(3);
    private final Admin admin = cluster.clients().admin();
    private final HttpClient http = HttpClient.newHttpClient();

    @AfterEach
    void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void aReplicaCountsOnlyOnceTheMoveThatAddsItIsOver() throws Exception {
        cluster.clients()
                .createTopic(new NewTopic(PARTITION.topic(), Map.of(0, List.of(1)))
                        .configs(Map.of("leader.replication.throttled.replicas", "*", "min.insync.replicas", "1")));
        throttle(OpType.SET);
        writeMoreThanOneFetch();

        admin.alterPartitionReassignments(Map.of(PARTITION, Optional.of(new NewPartitionReassignment(List.of(1, 2)))))
                .all()
                .get();
        await().atMost(Clients.TIMEOUT).until(() -> partition().replicas().contains(2) && readiness() == 200);
        cluster.restart(2);
        await().atMost(Clients.TIMEOUT).until(() -> readiness() == 200);
        assertThat(partition().isr()).containsExactly(1);

        throttle(OpType.DELETE);
        await().atMost(Clients.TIMEOUT)
                .until(() ->
                        admin.listPartitionReassignments().reassignments().get().isEmpty());
        throttle(OpType.SET);
        cluster.stopBroker(2);
        writeMoreThanOneFetch();
        cluster.startBroker(2);
        await().atMost(Clients.TIMEOUT)
                .ignoreExceptions()
                .until(() -> partition().isr().equals(List.of(1)));
        assertThat(readiness()).isEqualTo(503);
    }

    private void writeMoreThanOneFetch() {
        cluster.clients().write(PARTITION.topic(), 0, Collections.nCopies(60, "x".repeat(100_000)));
    }

    private void throttle(OpType operation) throws Exception {
        var rate = new AlterConfigOp(new ConfigEntry("leader.replication.throttled.rate", "1"), operation);
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.BROKER, "1"), List.of(rate)))
                .all()
                .get();
    }

    private PartitionInfo partition() {
        return cluster.broker(2)
                .metadata()
                .topic(PARTITION.topic())
                .partitions()
                .get(0);
    }

    private int readiness() throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(cluster.broker(2).dashboard().resolve("/health/ready"))
                .timeout(Clients.TIMEOUT)
                .build();
        return http.send(request, BodyHandlers.discarding()).statusCode();
    }
}

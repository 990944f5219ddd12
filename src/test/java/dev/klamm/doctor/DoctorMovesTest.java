package dev.klamm.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class DoctorMovesTest {
    @Test
    void aMoveIsANoteAndARealCauseComesFirst() throws Exception {
        try (var cluster = LocalCluster.start(4);
                Admin admin = cluster.clients().admin()) {
            var klamm = new CommandRunner(cluster.bootstrapServers());
            var doctor = new Findings(cluster.bootstrapServers());
            admin.createTopics(List.of(new NewTopic("orders", Map.of(0, List.of(1, 2, 3)))))
                    .all()
                    .get();
            for (int batch = 0; batch < 20; batch++) {
                cluster.clients().write("orders", 0, List.of("x".repeat(500_000)));
            }
            klamm.ok("configs set --cluster follower.replication.throttled.rate=1");
            klamm.ok("configs set --topic orders follower.replication.throttled.replicas=0:4");
            doctor.awaitNone();

            admin.alterPartitionReassignments(Map.of(
                            new TopicPartition("orders", 0),
                            Optional.of(new NewPartitionReassignment(List.of(1, 2, 4)))))
                    .all()
                    .get();

            assertThat(doctor.await("moving").message()).isEqualTo("1 partition is being moved to broker 4.");
            assertThat(rulesOf(doctor)).containsExactly("moving");
            assertThat(klamm.object("cluster describe").getInteger("underReplicated"))
                    .isZero();
            assertThat(klamm.ok("topics list --json")).contains("\"underReplicated\":0");
            assertThat(get(cluster, "/api/v1/topics/orders")).contains("\"underReplicated\":0");
            assertThat(get(cluster, "/metrics")).contains("klamm_partitions_under_replicated 0.0");

            cluster.stopBroker(3);

            assertThat(doctor.await("underReplicated").message())
                    .isEqualTo("1 partition is under-replicated because broker 3 is down.");
            // If that broker led ZooKeeper, the others take a moment to elect a leader.
            assertThat(rulesOf(doctor))
                    .filteredOn(rule -> !rule.equals("quorumLost"))
                    .startsWith("underReplicated")
                    .endsWith("moving");
            assertThat(get(cluster, "/metrics")).contains("klamm_partitions_under_replicated 1.0");

            cluster.stopBroker(4);

            assertThat(doctor.await("moveBlocked").message())
                    .isEqualTo("A move of replicas waits because broker 4 is down.");
        }
    }

    private static List<String> rulesOf(Findings doctor) {
        return Findings.ofTheCluster(doctor.now().findings()).stream()
                .map(Finding::rule)
                .toList();
    }

    private static String get(LocalCluster cluster, String path) throws IOException {
        try (InputStream body =
                cluster.broker(1).dashboard().resolve(path).toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }
}

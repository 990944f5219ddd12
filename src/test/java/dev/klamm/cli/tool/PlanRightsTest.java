package dev.klamm.cli.tool;

import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.AclCluster;
import dev.klamm.testing.AuditLines;
import dev.klamm.testing.Clients;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanRightsTest {
    @Test
    void plansAndCordonsNeedTheRightsForWhatTheyChangeAndAreAudited(@TempDir Path root) throws IOException {
        try (var guarded = new AclCluster(2, Map.of());
                var audit = new AuditLines()) {
            var klamm = new CommandRunner(guarded.cluster().bootstrapServers());
            String asAlice = " --command-config " + guarded.loginFile(root, "alice");
            String plan = "topics set-replicas orders 2 --yes" + asAlice;
            klamm.ok("topics create orders --replicas 1 --command-config " + guarded.loginFile(root, "root"));
            assertThat(klamm.ok("cluster describe --json" + asAlice)).contains("\"cordoned\":null");

            guarded.allow("alice", TOPIC, "orders", DESCRIBE);
            guarded.allow("alice", CLUSTER, "kafka-cluster", ALTER);
            eventually(() -> assertThat(klamm.fails(5, plan)).contains("ALTER_CONFIGS on the cluster"));
            klamm.fails(5, "cluster cordon 2" + asAlice);
            guarded.allow("alice", CLUSTER, "kafka-cluster", ALTER_CONFIGS);
            eventually(() -> assertThat(klamm.fails(5, plan)).contains("each topic"));
            guarded.allow("alice", TOPIC, "orders", ALTER_CONFIGS);
            eventually(() -> klamm.ok(plan));
            klamm.ok("cluster cordon 2" + asAlice);

            assertThat(audit.all())
                    .filteredOn(line -> line.startsWith("change") && line.matches(".*(StartPlan|AlterCordon).*"))
                    .allMatch(line -> line.contains("User:alice"))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("Plan:start"),
                            line -> assertThat(line).contains("Partition:orders-0"),
                            line -> assertThat(line).contains("Cordon:+2"));
        }
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Clients.TIMEOUT).pollDelay(Duration.ZERO).untilAsserted(assertion);
    }
}

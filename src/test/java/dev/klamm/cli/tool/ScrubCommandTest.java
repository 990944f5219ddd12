package dev.klamm.cli.tool;

import static org.apache.kafka.common.acl.AclOperation.ALTER;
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
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command's rights and usage. {@code RepairTest} has what it finds and repairs. */
class ScrubCommandTest {
    @TempDir
    Path root;

    @Test
    void aScrubNeedsAlterAndAcceptingALossIsAudited() throws IOException {
        try (var guarded = new AclCluster(1, Map.of());
                var audit = new AuditLines()) {
            var klamm = new CommandRunner(guarded.cluster().bootstrapServers());
            String asAlice = " --command-config " + guarded.loginFile(root, "alice");
            klamm.ok("topics create orders --command-config " + guarded.loginFile(root, "root"));
            guarded.allow("alice", CLUSTER, "kafka-cluster", DESCRIBE);
            guarded.allow("alice", TOPIC, "orders", DESCRIBE);
            await().atMost(Clients.TIMEOUT)
                    .untilAsserted(() -> assertThat(klamm.fails(5, "cluster scrub --topic orders" + asAlice))
                            .contains("Cluster authorization"));
            guarded.allow("alice", CLUSTER, "kafka-cluster", ALTER);
            await().atMost(Clients.TIMEOUT).untilAsserted(() -> klamm.ok("cluster scrub" + asAlice));

            assertThat(klamm.fails(2, "cluster scrub --accept-loss --yes" + asAlice))
                    .contains("--topic");
            assertThat(klamm.fails(2, "cluster scrub --accept-loss --topic orders" + asAlice))
                    .contains("--yes");
            klamm.ok("cluster scrub --accept-loss --topic orders --yes" + asAlice);
            assertThat(audit.all())
                    .filteredOn(line -> line.startsWith("change") && line.contains("ScrubLogs"))
                    .singleElement()
                    .asString()
                    .contains("User:alice", "Topic:orders");
        }
    }
}

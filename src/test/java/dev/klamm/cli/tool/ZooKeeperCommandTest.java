package dev.klamm.cli.tool;

import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.AclCluster;
import dev.klamm.testing.AuditLines;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.TestCertificateAuthority;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperCommandTest {
    @TempDir
    Path root;

    @Test
    void statusNeedsDescribeAndAChangeNeedsAlterAndIsAudited() throws IOException {
        try (var guarded = new AclCluster(3, Map.of());
                var audit = new AuditLines()) {
            var klamm = new CommandRunner(guarded.cluster().bootstrapServers());
            String asAlice = " --command-config " + guarded.loginFile(root, "alice");
            klamm.fails(5, "zookeeper status" + asAlice);
            guarded.allow("alice", CLUSTER, "kafka-cluster", DESCRIBE);
            eventually(() -> assertThat(klamm.fails(5, "zookeeper remove 3 --yes" + asAlice))
                    .contains("needs Alter on the cluster"));
            JsonObject before = klamm.object("zookeeper status" + asAlice);
            assertThat(before.getInteger("failuresTolerated")).isEqualTo(1);
            assertThat(before.getJsonArray("members")).hasSize(3);

            guarded.allow("alice", CLUSTER, "kafka-cluster", ALTER);
            assertThat(klamm.fails(2, "zookeeper remove 3" + asAlice)).contains("leaves 2 members", "Add --yes");
            eventually(() -> assertThat(klamm.ok("zookeeper remove 3 --yes" + asAlice))
                    .contains("has 2 members", "zookeeper.embedded.servers=1@"));

            assertThat(audit.all()).anyMatch(line -> line.contains("alice") && line.contains("ZooKeeperMember:-3"));
            assertThat(klamm.fails(1, "zookeeper remove 2 --yes" + asAlice)).contains("at least two members");
            assertThat(klamm.fails(4, "zookeeper remove 7" + asAlice)).contains("not among the members [1, 2]");
            assertThat(klamm.fails(2, "zookeeper add 3@nowhere" + asAlice)).contains("BROKER_ID@host:clientPort");
        }
    }

    @Test
    void underTlsABrokerThatIsNoMemberSeesTheMembers() {
        var authority = new TestCertificateAuthority(root);
        Map<String, String> tls = Map.of(
                "zookeeper.ssl.client.enable", "true",
                "zookeeper.ssl.keystore.location",
                        authority.issue("CN=broker").pemFile().toString(),
                "zookeeper.ssl.truststore.location", authority.authorityFile().toString());
        try (var cluster = LocalCluster.start(4, tls)) {
            var klamm = new CommandRunner(cluster.broker(4).bootstrapServers());

            eventually(() -> assertThat(klamm.run("zookeeper status").err()).startsWith("All 3 members"));
            klamm.ok("zookeeper remove 1 --yes");
            String entry =
                    cluster.plan().settings(1).get("zookeeper.embedded.servers").split(",", 2)[0];
            assertThat(klamm.ok("zookeeper add " + entry)).contains("has 3 members");
        } finally {
            System.getProperties()
                    .keySet()
                    .removeIf(key -> key.toString().matches("zookeeper.(ssl|client.certR|fips|authP).*"));
        }
    }

    @Test
    void aLoneBrokerSaysThatItIsAloneAndHowToGrow() {
        try (var cluster = LocalCluster.start(1)) {
            var klamm = new CommandRunner(cluster.bootstrapServers());

            assertThat(klamm.ok("zookeeper status")).containsPattern("KIND +lone(?s).*FAILURES-TOLERATED +0");
            assertThat(klamm.fails(1, "zookeeper add 2@127.0.0.1:2181")).contains("only at a restart");
            assertThat(klamm.run("cluster drain 1").err()).contains("the cluster's only ZooKeeper server");
        }
    }

    @Test
    void anExternalZooKeeperIsShownAsReachableOrNot() {
        var external = EmbeddedZooKeeper.startStandalone(root, 0);
        try (var cluster = LocalCluster.start(1, Map.of("zookeeper.connect", external.connectString()))) {
            var klamm = new CommandRunner(cluster.bootstrapServers());
            try (external) {
                assertThat(klamm.object("zookeeper status").getString("kind")).isEqualTo("external");
                assertThat(klamm.fails(1, "zookeeper remove 1")).contains("its own tools");
            }

            eventually(() -> assertThat(klamm.fails(1, "zookeeper status"))
                    .contains("cannot reach ZooKeeper at " + external.connectString()));
        }
    }

    private static void eventually(ThrowingRunnable check) {
        await().atMost(Clients.TIMEOUT).untilAsserted(check);
    }
}

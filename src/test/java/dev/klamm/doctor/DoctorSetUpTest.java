package dev.klamm.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.TestCertificateAuthority;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Causes the faults that lie in brokers' files, and checks what the ACLs hide. */
class DoctorSetUpTest {
    @TempDir
    Path folder;

    @Test
    void addressesAndALoneZooKeeper() {
        try (var cluster = LocalCluster.planned(
                2, Map.of("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,OUTER:PLAINTEXT,PROXY:PLAINTEXT"))) {
            int outerPort = Ports.free();
            int closedPort = Ports.free();
            for (int id : cluster.plan().ids()) {
                Map<String, String> settings = cluster.plan().settings(id);
                String inner = settings.get("listeners");
                int port = id == 1 ? outerPort : Ports.free();
                settings.put("listeners", inner + ",OUTER://127.0.0.1:" + port + ",PROXY://127.0.0.1:" + Ports.free());
                // Nothing ever connects to the address of PROXY.
                settings.put(
                        "advertised.listeners",
                        inner + ",OUTER://127.0.0.1:" + (id == 1 ? port : closedPort) + ",PROXY://proxy.invalid:9092");
            }
            cluster.startAll();
            var inside = new Findings(cluster.bootstrapServers());
            var outside = new Findings("127.0.0.1:" + outerPort);

            Finding unreachable = outside.await("addressUnreachable");

            assertThat(unreachable.message())
                    .isEqualTo("Broker 2 advertises 127.0.0.1:" + closedPort + ", which cannot be reached.");
            assertThat(unreachable.evidence()).singleElement().asString().startsWith("From this client: ");
            assertThat(inside.now().findings()).extracting(Finding::rule).doesNotContain("addressUnreachable");
            assertThat(inside.await("addressShared").message())
                    .isEqualTo("Brokers 1 and 2 advertise the same address, proxy.invalid:9092.");
            assertThat(inside.await("quorumAtRisk").message()).contains("in one broker alone");
        }
    }

    @Test
    void aCertificateIsNamedInTheLastFifthOfItsLifeUntilItIsRenewed() {
        var authority = new TestCertificateAuthority(folder);
        Path store = authority.issueValidFor("CN=ending", Duration.ofHours(3)).writeTo(folder.resolve("broker.pem"));
        try (var cluster = LocalCluster.planned(
                1, Map.of("ssl.keystore.type", "PEM", "ssl.keystore.location", store.toString()))) {
            cluster.plan().settings(1).merge("listeners", ",SSL://127.0.0.1:" + Ports.free(), String::concat);
            cluster.startAll();
            var doctor = new Findings(cluster.bootstrapServers());

            Finding finding = doctor.await("certificateEnding");

            assertThat(finding.message())
                    .matches("The certificate of the listener SSL on broker 1 expires in [23] h .*");
            assertThat(finding.evidence()).singleElement().asString().startsWith("CN=ending is valid until ");

            authority.issue("CN=renewed").writeTo(store);
            doctor.awaitNone();
        }
    }

    @Test
    void namesAndValuesAreOnlyForThoseWhoMaySeeThem() throws IOException {
        try (var secured = new AclCluster(1, Map.of())) {
            var klamm = new CommandRunner(secured.cluster().bootstrapServers());
            String asRoot = " --command-config " + secured.loginFile(folder, "root");
            String asAlice = " --command-config " + secured.loginFile(folder, "alice");
            secured.createTopics("payroll");
            klamm.ok("produce payroll salary" + asRoot);
            klamm.ok("configs set --broker 1 log.dir.min.free.bytes=" + Long.MAX_VALUE / 4 + asRoot);
            assertThat(new Findings(klamm, asRoot).await("diskFull").topic()).isEqualTo("payroll");
            klamm.fails(5, "doctor" + asAlice);

            secured.allow("alice", ResourceType.CLUSTER, "kafka-cluster", AclOperation.DESCRIBE);
            CommandRunner.Result result = klamm.run("doctor --bundle " + folder.resolve("alice.zip") + asAlice);
            klamm.run("doctor --bundle " + folder.resolve("root.zip") + asRoot);

            assertThat(result.out()).contains("refuses writes").doesNotContain("payroll");
            assertThat(result.err()).contains("without: brokers, timeline, topics");
            Map<String, String> ofAlice = DoctorTest.unzip(folder.resolve("alice.zip"));
            assertThat(ofAlice.toString()).doesNotContain("payroll");
            assertThat(ofAlice.get("missing.json")).contains("broker-settings", "AuthorizationException");
            assertThat(DoctorTest.unzip(folder.resolve("root.zip")).toString())
                    .contains("payroll")
                    .doesNotContain("root-password", "alice-password");
        }
    }
}

package dev.klamm.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.json.JsonMapper;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Causes the faults that need no process of their own, in one cluster that each test leaves healthy. */
class DoctorTest {
    private static LocalCluster cluster;
    private static CommandRunner klamm;
    private static Findings doctor;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(
                3,
                Map.of(
                        "sasl.oauthbearer.token.endpoint.url",
                        "https://me:url-secret@127.0.0.1/token?key=query-secret",
                        "dashboard.username",
                        "root",
                        "ssl.key.password",
                        "key-secret"));
        klamm = new CommandRunner(cluster.bootstrapServers());
        doctor = new Findings(cluster.bootstrapServers());
        klamm.ok("topics create orders --partitions 3");
        klamm.ok("produce orders record-content");
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @BeforeEach
    void awaitHealth() {
        doctor.awaitNone();
    }

    @Test
    void aTopicWithOneReplicaIsNamedAndItsCommandMendsIt() throws Exception {
        klamm.ok("topics create fragile --replicas 1");

        Finding finding = doctor.await("singleReplica");

        assertThat(finding.evidence()).singleElement().asString().matches("fragile-0 is on broker . alone.");
        CommandRunner.Result printed = klamm.run("doctor");
        assertThat(printed.status()).isEqualTo(7);
        assertThat(printed.out())
                .contains(
                        "WARNING     1 topic would lose records",
                        "  Cause     A replication",
                        "  Run       klamm topics set-replicas fragile 3\n");
        var overview = new JsonObject(new String(
                cluster.broker(2)
                        .dashboard()
                        .resolve("/api/v1/cluster")
                        .toURL()
                        .openStream()
                        .readAllBytes(),
                UTF_8));
        assertThat(JsonMapper.read(overview.getJsonObject("health"), ClusterHealth.class)
                        .findings())
                .contains(finding);

        doctor.follow(finding, " --yes");
        doctor.awaitNone();
    }

    @Test
    void aTopicThatNeedsAllItsReplicasIsNamedAndItsCommandMendsIt() {
        klamm.ok("topics create strict --config min.insync.replicas=3");

        Finding finding = doctor.await("noSpareReplica");

        assertThat(finding.command()).isEqualTo("klamm configs set --topic=strict min.insync.replicas=2");
        doctor.follow(finding, "");
        doctor.awaitNone();
    }

    @Test
    void aSettingThatDiffersIsShownWithEachBrokersValue() {
        klamm.ok("configs set --broker 2 log.retention.ms=3600000");

        Finding finding = doctor.await("settingsDiffer");

        assertThat(finding.message()).isEqualTo("The brokers differ in log.retention.ms.");
        assertThat(finding.evidence()).containsExactly("Broker 2: 3600000", "Brokers 1 and 3: 604800000");

        // The default's value, though under another key than the default's.
        klamm.ok("configs set --broker 2 log.retention.ms=604800000");
        doctor.awaitNone();
        klamm.ok("configs unset --broker 2 log.retention.ms");
    }

    @Test
    void aDiskThatRefusesWritesIsCriticalAndNamesWhatFillsIt() {
        klamm.ok("configs set --broker 3 log.dir.min.free.bytes=" + Long.MAX_VALUE / 4);

        Finding finding = doctor.await("diskFull");

        assertThat(finding.message()).endsWith("of broker 3 is full, and refuses writes.");
        assertThat(finding.evidence()).anyMatch(line -> line.startsWith("orders takes "));
        assertThat(klamm.run("doctor").status()).isEqualTo(8);
        klamm.ok("configs unset --broker 3 log.dir.min.free.bytes");
    }

    @Test
    void aStoppedBrokerComesWithWhatItPutsAtRisk() {
        cluster.stopBroker(3);

        assertThat(doctor.await("brokerDown").command())
                .as("two brokers cannot take three replicas")
                .isNull();
        assertThat(doctor.await("quorumAtRisk").evidence().get(0)).startsWith("The member of broker 3: unreachable");

        assertThat(Findings.ofTheCluster(doctor.now().findings()))
                .extracting(Finding::rule)
                .containsExactly("underReplicated", "brokerDown", "quorumAtRisk");
        cluster.startBroker(3);
    }

    @Test
    void aBundleHoldsTheFactsAndNoSecretOrRecord(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("bundle.zip");

        klamm.run("doctor --bundle " + file);

        Map<String, String> files = unzip(file);
        assertThat(files)
                .containsOnlyKeys(
                        "broker-settings.json",
                        "brokers.json",
                        "findings.json",
                        "groups.json",
                        "missing.json",
                        "moves.json",
                        "timeline.json",
                        "topic-settings.json",
                        "topics.json",
                        "transactions.json",
                        "vitals.json",
                        "zookeeper.json");
        assertThat(new JsonObject(files.get("missing.json"))).isEmpty();
        assertThat(new JsonObject(files.get("broker-settings.json"))
                        .getJsonObject("2")
                        .getMap())
                .containsEntry("ssl.key.password", "(hidden)")
                .containsEntry("sasl.oauthbearer.token.endpoint.url", "https://(hidden)@127.0.0.1/token?(hidden)");
        assertThat(files.get("brokers.json")).contains("orders");
        assertThat(String.join("", files.values())).doesNotContain("-secret", "record-content");
        assertThat(klamm.fails(2, "doctor --bundle " + file)).contains("exists");
    }

    static Map<String, String> unzip(Path file) throws IOException {
        Map<String, String> files = new TreeMap<>();
        try (var zip = new ZipInputStream(Files.newInputStream(file))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                files.put(entry.getName(), new String(zip.readAllBytes(), UTF_8));
            }
        }
        return files;
    }
}

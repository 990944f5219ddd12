package dev.klamm.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of the jar. */
class CommandLineIT {
    private static final Map<String, String> FREE_PORTS =
            Map.of("KLAMM_LISTENERS", "PLAINTEXT://127.0.0.1:0", "KLAMM_DASHBOARD_PORT", "0");

    @TempDir
    Path dir;

    @Test
    void helpAndVersionStartNothing() {
        assertThat(outputOfExit(0, "--help")).contains("--override KEY=VALUE");
        assertThat(outputOfExit(0, "--version")).matches("Klamm \\d+\\.\\d+\\S*\\R");
        assertThat(outputOfExit(2, "--port", "1")).contains("no option --port", "Usage:");
        assertThat(dir).isEmptyDirectory();
    }

    @Test
    void aMistakeInTheFileIsNamedBeforeAnythingIsWritten() throws IOException {
        Files.writeString(dir.resolve("broker.json"), "{\n\"mis.insync.replicas\": 2\n}");

        assertThat(refusal("broker.json")).contains("broker.json, line 2", "Did you mean min.insync.replicas?");
        assertThat(refusal("absent.json")).contains("There is no file");
        assertThat(dir.resolve("data")).doesNotExist();
    }

    @Test
    void aPortInUseIsNamed() throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = Integer.toString(taken.getLocalPort());

            assertThat(refusal("--override", "listeners=PLAINTEXT://127.0.0.1:" + port))
                    .contains(port, "listeners");
            assertThat(refusal("--override", "dashboard.port=" + port)).contains(port, "dashboard.port");
        }
    }

    @Test
    void anUnreachableZooKeeperIsNamed() {
        String connect = "127.0.0.1:" + Ports.free();

        assertThat(refusal(
                        "--override",
                        "zookeeper.connect=" + connect,
                        "--override",
                        "zookeeper.connection.timeout.ms=300"))
                .contains(connect);
    }

    /** The JDK's negative DNS cache is made endless here, so that only the option can let the name resolve. */
    @Test
    void anOptionSaysHowLongANameStaysUnknown() throws IOException {
        Path hosts = Files.writeString(dir.resolve("hosts"), "127.0.0.1 localhost\n");
        Files.writeString(dir.resolve("security"), "networkaddress.cache.negative.ttl=-1\n");
        String ports = ":" + Ports.free() + ":" + Ports.free() + ":" + Ports.free();
        String otherPorts = ":" + Ports.free() + ":" + Ports.free() + ":" + Ports.free();
        Map<String, String> environment = new HashMap<>(FREE_PORTS);
        environment.put("KLAMM_BROKER_ID", "1");
        environment.put("KLAMM_ZOOKEEPER_EMBEDDED_SERVERS", "1@127.0.0.1" + ports + ",2@late" + otherPorts);
        environment.put(
                "JAVA_TOOL_OPTIONS",
                "-Djdk.net.hosts.file=hosts -Djava.security.properties=security -Dsun.net.inetaddr.negative.ttl=1");

        try (BrokerProcess broker = BrokerProcess.launchPlain(List.of(), dir, environment, List.of())) {
            await().atMost(Clients.TIMEOUT)
                    .untilAsserted(() -> assertThat(broker.output()).contains("the name late is unknown"));
            Files.writeString(hosts, "127.0.0.1 localhost late\n");
            await().atMost(Clients.TIMEOUT)
                    .untilAsserted(() -> assertThat(broker.output()).contains("does not answer (late:"));
        }
    }

    @Test
    void aKafkaFileStartsWithOneNoticeAndThenOwnsItsDirectory() throws IOException {
        Files.writeString(
                dir.resolve("server.properties"), "broker.id=0\r\nnum.io.threads=8\r\nnum.network.threads=3\r\n");

        try (BrokerProcess broker = launch("server.properties").awaitBanner()) {
            assertThat(broker.output()).containsOnlyOnce("no effect").contains("num.io.threads, num.network.threads");
            assertThat(refusal("--override", "zookeeper.embedded.dir=other"))
                    .contains(dir.resolve("data").toString());
            broker.terminate();
        }

        assertThat(refusal("--override", "broker.id=1")).contains("belongs to broker 0");
        assertThat(refusal("--override", "zookeeper.embedded.dir=other")).contains("belongs to cluster");
    }

    /** The output of a refused start: the cause and the fix, after whatever the broker logged before. */
    private String refusal(String... arguments) {
        String output = outputOfExit(1, arguments);
        assertThat(output).contains("Klamm cannot start.").doesNotContain("\tat ", "Exception");
        assertThat(output.lines()).hasSizeBetween(3, 6);
        return output;
    }

    private String outputOfExit(int status, String... arguments) {
        try (BrokerProcess process = launch(arguments)) {
            assertThat(process.awaitExit()).as(process::output).isEqualTo(status);
            return process.output();
        }
    }

    private BrokerProcess launch(String... arguments) {
        return BrokerProcess.launchPlain(List.of(), dir, FREE_PORTS, List.of(arguments));
    }
}

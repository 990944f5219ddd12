package dev.klamm.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.StartupException;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrokerStartupTest {
    private final LocalCluster cluster = LocalCluster.planned(1, Map.of());
    private final Map<String, String> settings = cluster.plan().settings(1);

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void firstStartLaysOutKafkasZnodesAndAnswersHealthChecks() throws Exception {
        Broker broker = cluster.startBroker(1);

        try (var probe = ZooKeeperProbe.of(broker)) {
            assertThat(probe.children("/"))
                    .contains(
                            "admin",
                            "brokers",
                            "cluster",
                            "config",
                            "consumers",
                            "controller",
                            "controller_epoch",
                            "feature",
                            "isr_change_notification",
                            "latest_producer_id_block",
                            "log_dir_event_notification");
            assertThat(probe.children("/config"))
                    .containsExactly("brokers", "changes", "clients", "ips", "topics", "users");
            assertThat(probe.get("/brokers/ids/1").orElseThrow().czxid())
                    .isEqualTo(broker.identity().epoch());
        }
        assertThat(broker.metadata().controllerId()).isEqualTo(1);
        assertThat(get(broker.dashboard(), "/health/live").statusCode()).isEqualTo(200);
        assertThat(get(broker.dashboard(), "/health/ready").statusCode()).isEqualTo(200);
        assertThat(get(broker.dashboard(), "/metrics").body()).contains("klamm_controller_active 1");
    }

    @Test
    void startThatFailsBeforeItsRegistrationDoesNotHideACrash() throws IOException {
        Path cleanStop = cluster.plan().logDir(1).resolve(".kafka_cleanshutdown");
        int port = cluster.startBroker(1).listeners().get(0).port();
        cluster.stopBroker(1);

        try (var taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> cluster.startBroker(1))
                    .hasMessageContaining(Integer.toString(taken.getLocalPort()));
            assertThat(cleanStop).exists();

            Files.delete(cleanStop);
            assertThatThrownBy(() -> cluster.startBroker(1))
                    .hasMessageContaining(Integer.toString(taken.getLocalPort()));
            assertThat(cleanStop).doesNotExist();
        }
    }

    @Test
    void generatedIdIsKeptAndAnotherIsRefused() {
        settings.remove("broker.id");
        assertThat(cluster.startBroker(1).id()).isEqualTo(1001);
        assertThat(cluster.restart(1).id()).isEqualTo(1001);
        cluster.stopBroker(1);

        settings.put("broker.id", "7");
        assertRefused("belongs to broker 1001");
    }

    @Test
    void aBrokerWithLogsRefusesAnEmptyOrForeignZooKeeper(@TempDir Path elsewhere) {
        cluster.startBroker(1);
        cluster.clients().createTopic("kept", 1, 1);
        cluster.clients().write("kept", 0, List.of("a"));
        cluster.stopBroker(1);

        var other = EmbeddedZooKeeper.startStandalone(elsewhere, 0);
        try (other;
                var probe = new ZooKeeperProbe(other.connectString())) {
            settings.put("zookeeper.connect", other.connectString());
            assertRefused("is empty");
            assertThat(probe.children("/")).containsExactly("zookeeper");

            assertRefused("holds cluster " + probe.call(ClusterBootstrap::establish));
        }

        settings.remove("zookeeper.connect");
        cluster.startBroker(1);
        assertThat(cluster.clients().read("kept", 0)).containsExactly("a");
    }

    @Test
    void directoryThatWasEmptiedOfAllButItsHiddenFilesStartsANewCluster() throws IOException {
        cluster.startBroker(1);
        cluster.clients().createTopic("old", 1, 1);
        cluster.clients().write("old", 0, List.of("a"));
        cluster.stopBroker(1);

        // As "rm -r data/*" does.
        try (var visible = Files.newDirectoryStream(cluster.plan().logDir(1), "[!.]*")) {
            for (Path entry : visible) {
                LocalCluster.delete(entry);
            }
        }

        cluster.startBroker(1);
        cluster.clients().createTopic("old", 1, 1);
        cluster.clients().write("old", 0, List.of("b"));
        assertThat(cluster.clients().read("old", 0)).containsExactly("b");
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.1, 127.0.0.1", "localhost, 127.0.0.1", "127.0.0.1, localhost"})
    void listenerOnTheDashboardsPortRefusesTheStart(String dashboardHost, String listenerHost) {
        int port = Ports.free();
        settings.put("dashboard.host", dashboardHost);
        settings.put("dashboard.port", Integer.toString(port));
        settings.put("listeners", "PLAINTEXT://" + listenerHost + ":" + port);

        assertRefused(":" + port);
    }

    @Test
    void portInUseRefusesTheStartAndLeavesNothingBehind() throws IOException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Map<String, String> usable = Map.copyOf(settings);
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = Integer.toString(taken.getLocalPort());
            Map.of(
                            "dashboard.port",
                            port,
                            "zookeeper.embedded.port",
                            port,
                            "listeners",
                            "PLAINTEXT://127.0.0.1:" + port)
                    .forEach((key, value) -> {
                        settings.put(key, value);
                        assertRefused(":" + port);
                        settings.remove(key);
                        settings.putAll(usable);
                    });
        }

        await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !thread.isDaemon())
                        .isSubsetOf(before));
        assertThat(cluster.startBroker(1).isReady()).isTrue();
    }

    @Test
    void unreachableOrMalformedZooKeeperIsExplained() {
        settings.put("zookeeper.connection.timeout.ms", "200");
        settings.put("zookeeper.connect", "127.0.0.1:" + Ports.free());
        assertRefused("did not answer within 200 ms");

        settings.put("zookeeper.connect", "127.0.0.1:port");
        assertRefused("zookeeper.connect");
    }

    @Test
    void chrootIsCreatedAndASecondBrokerWithTheSameIdIsRefused(@TempDir Path directory) {
        try (var external = EmbeddedZooKeeper.startStandalone(directory, 0);
                var twin = LocalCluster.planned(1, Map.of("zookeeper.connect", external.connectString() + "/a/b"))) {
            Broker first = twin.startBroker(1);
            long epoch = first.identity().epoch();

            settings.put("zookeeper.connect", first.zooKeeperConnect());
            assertRefused("Another live broker has the id 1, at " + first.bootstrapServers());
            assertThat(first.identity().epoch()).isEqualTo(epoch);
            await().atMost(Clients.TIMEOUT).until(() -> first.bus().members().equals(List.of(1)));
        }
    }

    @Test
    void loneBrokerJoinsTheClusterBusOnlyIfOthersCouldLogInToItsZooKeeper() {
        Broker closedToOthers = cluster.startBroker(1);

        try (var startedLater = LocalCluster.start(1, Map.of("zookeeper.embedded.secret", "shared"))) {
            await().atMost(Clients.TIMEOUT)
                    .until(() -> startedLater.broker(1).bus().members().equals(List.of(1)));
        }

        assertThat(closedToOthers.bus().members()).isEmpty();
    }

    @Test
    void memberWaitsForItsEnsembleAliveButNotReady() throws Exception {
        try (var three = LocalCluster.planned(3, Map.of())) {
            CompletableFuture<Broker> first = Blocking.inBackground("first", () -> three.startBroker(1));
            URI dashboard =
                    URI.create("http://127.0.0.1:" + three.plan().settings(1).get("dashboard.port"));
            await().atMost(Clients.TIMEOUT)
                    .ignoreExceptions()
                    .until(() -> get(dashboard, "/health/live").statusCode() == 200);
            assertThat(get(dashboard, "/health/ready").statusCode()).isEqualTo(503);
            assertThat(first).isNotDone();

            CompletableFuture<Broker> second = Blocking.inBackground("second", () -> three.startBroker(2));
            three.startBroker(3);

            assertThat(first).succeedsWithin(Clients.TIMEOUT);
            assertThat(second).succeedsWithin(Clients.TIMEOUT);
        }
    }

    private void assertRefused(String cause) {
        assertThatThrownBy(() -> cluster.startBroker(1))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(cause);
    }

    private static HttpResponse<String> get(URI server, String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(server.resolve(path))
                .timeout(Clients.TIMEOUT)
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }
}

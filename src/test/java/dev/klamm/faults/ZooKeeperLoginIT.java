package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker and an external ZooKeeper that does not always know its password. */
@Tag("faults")
class ZooKeeperLoginIT {
    private static final String JAAS_FILE = "java.security.auth.login.config";
    private static final String FIPS_MODE = "zookeeper.fips-mode";
    private static final String MODULE = "org.apache.zookeeper.server.auth.DigestLoginModule required";
    private static final int TICK_MS = 2_000;

    @TempDir
    Path root;

    private final int port = Ports.free();
    private ZooKeeperServer server;
    private ServerCnxnFactory connections;

    @AfterEach
    void stop() throws IOException {
        stopZooKeeper();
        System.clearProperty(JAAS_FILE);
        System.clearProperty(FIPS_MODE);
        Configuration.setConfiguration(null);
    }

    @Test
    void aBrokerOutlastsRefusedLoginsAndRegistersAgain() throws Exception {
        startZooKeeper("right");
        try (BrokerProcess broker = launch(Map.of()).awaitBanner()) {
            var clients = new Clients(broker.bootstrapServers());
            clients.createTopic("before", 1, 1);

            stopZooKeeper();
            startZooKeeper("changed");
            long lastZxid = server.getZxid(); // Each new session is a transaction.
            await().atMost(Clients.TIMEOUT).until(() -> server.getZxid() >= lastZxid + 2 || !broker.isAlive());
            assertThat(broker.isAlive()).as(broker.output()).isTrue();
            clients.write("before", 0, List.of("while refused"));

            stopZooKeeper();
            startZooKeeper("right");
            await().atMost(Clients.TIMEOUT).until(() -> registrationZxid() > lastZxid);
            clients.createTopic("after", 1, 1);

            assertThat(clients.read("before", 0)).containsExactly("while refused");
            assertThat(broker.output())
                    .containsOnlyOnce("The login to ZooKeeper has failed")
                    .containsOnlyOnce("The login to ZooKeeper works again");
        }
    }

    @Test
    void aStartWhoseEveryLoginIsRefusedSaysSo() throws Exception {
        startZooKeeper("changed");
        try (BrokerProcess broker = launch(Map.of("zookeeper.connection.timeout.ms", "5000"))) {
            assertThatThrownBy(broker::awaitBanner).hasMessageContaining("refuses this broker's login");
        }
    }

    private long registrationZxid() {
        var node = server.getZKDatabase().getNode("/brokers/ids/1");
        return node == null ? 0 : node.stat.getCzxid();
    }

    private BrokerProcess launch(Map<String, String> overrides) throws IOException {
        Path jaas = Files.writeString(
                root.resolve("client.jaas"), "Client { %s username=kafka password=right; };".formatted(MODULE));
        Map<String, String> settings = new ClusterPlan(root, 1, overrides).settings(1);
        List<String> arguments = new ArrayList<>(List.of("--override", "zookeeper.connect=127.0.0.1:" + port));
        arguments.addAll(BrokerProcess.overrides(settings));
        return BrokerProcess.launch(root, Map.of("JAVA_TOOL_OPTIONS", "-D" + JAAS_FILE + "=" + jaas), arguments);
    }

    private void startZooKeeper(String password) throws IOException, InterruptedException {
        Path jaas = Files.writeString(
                root.resolve("server.jaas"), "Server { %s user_kafka=%s; };".formatted(MODULE, password));
        System.setProperty(JAAS_FILE, jaas.toString());
        System.setProperty(FIPS_MODE, "false"); // That mode rules out DIGEST-MD5.
        Configuration.setConfiguration(null);
        Path data = Files.createDirectories(root.resolve("zookeeper"));
        server = new ZooKeeperServer(data.toFile(), data.toFile(), TICK_MS);
        connections = ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        connections.startup(server);
    }

    private void stopZooKeeper() throws IOException {
        connections.shutdown();
        server.getTxnLogFactory().close();
    }
}

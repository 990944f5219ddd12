package dev.klamm.cli.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.broker.Broker;
import dev.klamm.config.BrokerConfig;
import dev.klamm.json.JsonMapper;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code klamm check} learns of other processes. */
@Tag("external")
class CheckIT {
    private final CommandRunner shell = new CommandRunner("127.0.0.1:" + Ports.free());

    @TempDir
    Path root;

    @Test
    void aRunningBrokersOwnPortsAreToldFromAnotherPrograms() throws IOException {
        Map<String, String> settings = settings();
        try (BrokerProcess broker = BrokerProcess.launch(settings).awaitBanner();
                var other = new ServerSocket(Ports.free(), 1, InetAddress.getLoopbackAddress())) {
            assertThat(shell.ok("check " + fileOf(settings))).contains("running, as process " + broker.pid());

            settings.put("dashboard.port", Integer.toString(other.getLocalPort()));
            CommandRunner.Result result = shell.run("check " + fileOf(settings));

            assertThat(result.status()).isEqualTo(1);
            assertThat(result.out()).containsOnlyOnce("cannot listen").contains("The dashboard cannot listen");
        }
    }

    @Test
    void zooKeeperBefore36FailsTheCheckAndTheStart() throws IOException {
        int port = Ports.free();
        Path config = Files.write(
                root.resolve("zoo.cfg"),
                List.of(
                        "clientPortAddress=127.0.0.1",
                        "clientPort=" + port,
                        "dataDir=" + root.resolve("zookeeper"),
                        "admin.enableServer=false"));
        String classPath = Path.of("target/old-zookeeper").toAbsolutePath() + "/*";
        Map<String, String> settings = settings();
        settings.put("zookeeper.connect", "127.0.0.1:" + port);

        try (ChildProcess old = ChildProcess.launch(
                root,
                Map.of(),
                List.of(
                        ChildProcess.JAVA,
                        "-cp",
                        classPath,
                        "org.apache.zookeeper.server.ZooKeeperServerMain",
                        config.toString()))) {
            CommandRunner.Result result = shell.run("check " + fileOf(settings));

            assertThat(result.status()).as(result.err() + old.output()).isEqualTo(1);
            assertThat(result.out()).contains("ZooKeeper is older than 3.6");
            assertThatThrownBy(() -> Broker.start(BrokerConfig.of(settings)).close())
                    .hasMessageContaining("ZooKeeper is older than 3.6");
            assertThat(root.resolve("data")).doesNotExist();
        }
    }

    private Map<String, String> settings() {
        return new HashMap<>(Map.of(
                "listeners", "PLAINTEXT://127.0.0.1:" + Ports.free(),
                "dashboard.port", Integer.toString(Ports.free()),
                "log.dirs", root.resolve("data").toString()));
    }

    private Path fileOf(Map<String, String> settings) throws IOException {
        return Files.writeString(root.resolve("broker.json"), JsonMapper.encode(settings));
    }
}

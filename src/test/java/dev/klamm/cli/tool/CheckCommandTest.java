package dev.klamm.cli.tool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.broker.Broker;
import dev.klamm.config.BrokerConfig;
import dev.klamm.json.JsonMapper;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The check of a broker with an embedded ZooKeeper. {@link MigrationCommandsTest} has that of a Kafka broker. */
class CheckCommandTest {
    private static final String CAN = "Klamm can start with this file.";
    private static final String CANNOT = "Klamm cannot start with this file yet.";

    private final CommandRunner shell = new CommandRunner("127.0.0.1:" + Ports.free());
    private final Map<String, String> settings = new HashMap<>();

    @TempDir
    Path root;

    @BeforeEach
    void plan() {
        settings.put("broker.id", "1");
        settings.put("listeners", "PLAINTEXT://127.0.0.1:" + Ports.free());
        settings.put("dashboard.port", Integer.toString(Ports.free()));
        settings.put("log.dirs", root.resolve("data").toString());
    }

    @Test
    void aNewBrokersFileMayBeJsonOrPropertiesAndNothingIsCreated() throws IOException {
        Path json = Files.writeString(root.resolve("broker.json"), JsonMapper.encode(settings));

        assertThat(shell.ok("check " + json)).startsWith(CAN);
        assertThat(check(0)).startsWith(CAN);
        assertThat(root.resolve("data")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            listeners                  | PLAINTEXT://127.0.0.1:%1$d       | The listener PLAINTEXT
            dashboard.port             | %1$d                             | The dashboard
            cluster.bus.port           | %1$d                             | The cluster bus
            zookeeper.embedded.port    | %1$d                             | The embedded ZooKeeper
            zookeeper.embedded.servers | 1@127.0.0.1:%1$d:%2$d:%3$d       | The embedded ZooKeeper
            zookeeper.embedded.servers | 1@127.0.0.1:%2$d:%3$d:%1$d       | The embedded ZooKeeper
            """)
    void aTakenPortIsNamedWithItsSetting(String key, String value, String purpose) throws IOException {
        try (var other = new ServerSocket(Ports.free(), 1, InetAddress.getLoopbackAddress())) {
            settings.put("zookeeper.embedded.secret", "so that it opens the cluster bus");
            settings.put(key, value.formatted(other.getLocalPort(), Ports.free(), Ports.free()));

            assertThat(check(1))
                    .startsWith(CANNOT)
                    .contains(
                            purpose + " cannot listen on 127.0.0.1:" + other.getLocalPort() + ": another program", key);
        }
        assertThat(check(0)).startsWith(CAN);
    }

    @Test
    void twoSettingsWithOnePortAreRefused() throws IOException {
        settings.put("zookeeper.embedded.port", settings.get("dashboard.port"));

        assertThat(check(1))
                .contains("The embedded ZooKeeper cannot listen", "also in dashboard.host or dashboard.port");
    }

    @Test
    void aBrokerPassesWhileItRunsAndOnceItHasStoppedAndItsFilesStayAsTheyAre() throws IOException {
        try (Broker running = Broker.start(BrokerConfig.of(settings))) {
            new Clients(running.bootstrapServers()).createTopic("orders", 1, 1);
            assertThat(check(0))
                    .startsWith(CAN)
                    .contains("This broker is running")
                    .doesNotContain("not compared");
        }
        List<String> before = files();

        assertThat(check(0)).startsWith(CAN).contains("not compared").doesNotContain("is running");
        assertThat(files()).isEqualTo(before);

        settings.put("broker.id", "2");
        assertThat(check(1)).contains("belongs to broker 1");
        settings.put("broker.id", "1");
        settings.put("zookeeper.embedded.dir", root.resolve("elsewhere").toString());
        assertThat(check(1)).contains("elsewhere is empty");
        settings.remove("zookeeper.embedded.dir");
        LocalCluster.delete(root.resolve("data/zookeeper"));
        assertThat(check(1)).contains("the embedded ZooKeeper has no data");
    }

    @Test
    void anEnsembleWithAclsNeedsItsSecret() throws IOException {
        settings.putAll(new ClusterPlan(root, 3, Map.of()).settings(1));
        settings.remove("zookeeper.embedded.secret");
        assertThat(check(0)).startsWith(CAN);

        settings.put("authorizer.class.name", "kafka.security.authorizer.AclAuthorizer");
        settings.put("super.users", "User:ANONYMOUS");

        assertThat(check(1)).startsWith(CANNOT).contains("the same zookeeper.embedded.secret");
    }

    @Test
    void aWrongValueIsNamedWithNoWordOfKafka() throws IOException {
        settings.put("num.partitions", "many");

        assertThat(check(1)).startsWith(CANNOT).contains("num.partitions");
    }

    private String check(int status) throws IOException {
        Path file = Files.write(
                root.resolve("server.properties"),
                settings.entrySet().stream().map(Object::toString).toList());
        CommandRunner.Result result = shell.run("check " + file);
        assertThat(result.status()).as(result.out() + result.err()).isEqualTo(status);
        return result.out();
    }

    private List<String> files() throws IOException {
        try (Stream<Path> all = Files.walk(root.resolve("data"))) {
            return all.map(path -> path + " " + path.toFile().lastModified())
                    .sorted()
                    .toList();
        }
    }
}

package dev.klamm.faults;

import static dev.klamm.testing.Clients.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server.properties in UTF-8 whose log directory has an accent. Only the brokers, in a UTF-8 locale, open it. */
@Tag("faults")
class AccentedLogDirIT {
    private static final String AS_WRITTEN = "données";
    private static final String AS_KAFKA_READS_IT = "donn\\u00c3\\u00a9es";
    private static final List<String> RECORDS = List.of("one", "two");

    @TempDir
    Path directory;

    private final int port = Ports.free();
    private final Clients clients = new Clients("127.0.0.1:" + port);

    @Test
    void aTakeoverIsRefusedWithTheLineThatLeadsToKafkasDirectory(@TempDir Path zooKeeperDir) throws IOException {
        try (var server = EmbeddedZooKeeper.startStandalone(zooKeeperDir, 0);
                var zooKeeper = new ZooKeeperProbe(server.connectString())) {
            zooKeeper.call(ClusterBootstrap::establish);
            zooKeeper.write(Write.delete(ZnodePaths.FINALIZED, 0));
            String connect = "zookeeper.connect=" + server.connectString();
            writeFile(AS_KAFKA_READS_IT, connect);
            storeRecords();

            writeFile(AS_WRITTEN, connect);
            for (List<String> command : List.of(List.of("check", file()), List.of(file()))) {
                try (var refused = launch(command)) {
                    await().atMost(TIMEOUT).until(() -> !refused.isAlive());
                    assertThat(refused.output()).contains("write log.dirs=" + directory + "/data/" + AS_KAFKA_READS_IT);
                    assertThat(refused.awaitExit()).isEqualTo(1);
                }
            }
            try (Stream<Path> logDirs = Files.list(directory.resolve("data"))) {
                assertThat(logDirs).hasSize(1);
            }

            writeFile(AS_KAFKA_READS_IT, connect);
            assertThatRecordsAreServed();
        }
    }

    @Test
    void aClusterThatKlammCreatedTakesTheNameAsItIsWritten() throws IOException {
        writeFile("donn\\u00e9es", "zookeeper.embedded.port=0");
        storeRecords();

        writeFile(AS_WRITTEN, "zookeeper.embedded.port=0");

        assertThatRecordsAreServed();
    }

    private void storeRecords() {
        try (var broker = launch(List.of(file())).awaitBanner()) {
            clients.createTopic("orders", 1, 1);
            clients.write("orders", 0, RECORDS);
            broker.terminate();
        }
    }

    private void assertThatRecordsAreServed() {
        try (var broker = launch(List.of(file())).awaitBanner()) {
            assertThat(clients.read("orders", 0)).as(broker.output()).isEqualTo(RECORDS);
        }
    }

    private void writeFile(String logDir, String zooKeeper) throws IOException {
        Files.write(
                Path.of(file()),
                List.of(
                        "broker.id=1",
                        "listeners=PLAINTEXT://127.0.0.1:" + port,
                        "dashboard.port=0",
                        "log.dirs=" + directory + "/data/" + logDir,
                        zooKeeper));
    }

    private String file() {
        return directory.resolve("server.properties").toString();
    }

    private BrokerProcess launch(List<String> arguments) {
        return BrokerProcess.launch(directory, Map.of("LC_ALL", "C.UTF-8"), arguments);
    }
}

package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker on a host where it may access little beyond its log directory. */
@Tag("faults")
class RestrictedHostIT {
    @TempDir
    Path root;

    @Test
    void theParentOfALogDirectoryNeedNotBeReadable() throws IOException {
        Path parent = root.resolve("parent");
        var plan = new ClusterPlan(parent, 1, Map.of());
        Files.createDirectories(plan.logDir(1));
        // For its owner, this is what 0711 is for everybody else.
        Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("--x--x--x"));
        List<String> boundByPermissions = Files.isReadable(parent)
                ? List.of("setpriv", "--bounding-set=-dac_override,-dac_read_search")
                : List.of();

        try (BrokerProcess broker = launch(boundByPermissions, Map.of(), plan)) {
            var clients = new Clients(broker.bootstrapServers());
            clients.createTopic("orders", 1, 1);
            clients.write("orders", 0, List.of("one"));

            assertThat(clients.read("orders", 0)).containsExactly("one");
        } finally {
            Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Test
    void aCodecThatCannotBeUnpackedIsTheBrokersFaultAndIsLoggedOnce() throws Exception {
        Path unusable = Files.createFile(root.resolve("not-a-directory"));
        Map<String, String> environment = Map.of("JAVA_TOOL_OPTIONS", "-Djava.io.tmpdir=" + unusable);

        try (BrokerProcess broker = launch(List.of(), environment, new ClusterPlan(root, 1, Map.of()))) {
            var clients = new Clients(broker.bootstrapServers());
            clients.createTopic("orders", 1, 1);
            clients.write("orders", 0, List.of("plain"));
            for (String codec : List.of("snappy", "zstd", "snappy", "zstd")) {
                assertThatThrownBy(() -> send(clients, codec)).hasCauseInstanceOf(KafkaStorageException.class);
            }
            send(clients, "gzip");
            send(clients, "lz4");

            assertThat(clients.read("orders", 0)).containsExactly("plain", "gzip", "lz4");
            assertThat(broker.output())
                    .containsOnlyOnce("The native library of snappy cannot be loaded")
                    .containsOnlyOnce("The native library of zstd cannot be loaded")
                    .contains("java.io.tmpdir, which is " + unusable);
        }
    }

    private static void send(Clients clients, String codec) throws Exception {
        try (var producer =
                clients.producer(Map.of("compression.type", codec, "retries", "0", "enable.idempotence", "false"))) {
            producer.send(new ProducerRecord<>("orders", codec)).get();
        }
    }

    private BrokerProcess launch(List<String> launcher, Map<String, String> environment, ClusterPlan plan) {
        List<String> arguments = BrokerProcess.overrides(plan.settings(1));
        return BrokerProcess.launchPlain(launcher, root, environment, arguments).awaitBanner();
    }
}

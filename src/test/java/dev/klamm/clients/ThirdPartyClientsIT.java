package dev.klamm.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Clients that share no code with Kafka's Java one; {@code .ci/install-clients} installs them. Each has a script that
 * takes {@code produce BROKER TOPIC CODEC} or {@code consume BROKER TOPIC GROUP COUNT}, with one value on each line.
 */
@Tag("external")
class ThirdPartyClientsIT {
    private static final int PARTITIONS = 2;

    enum Client {
        KCAT("bash", "kcat.sh"),
        KAFKA_PYTHON("/usr/bin/python3", "kafka_python.py"),
        KAFKAJS("node", "kafkajs.js");

        private final String interpreter;
        private final String script;

        Client(String interpreter, String script) {
            this.interpreter = interpreter;
            this.script = script;
        }
    }

    @TempDir
    static Path root;

    private static ClusterPlan plan;
    private static BrokerProcess broker;

    /** Topics are created by the clients' first use, as they would be on someone's first try. */
    private final String topic = "t-" + UUID.randomUUID();

    @BeforeAll
    static void start() {
        plan = new ClusterPlan(root, 1, Map.of("num.partitions", "" + PARTITIONS));
        broker = BrokerProcess.launch(plan.settings(1)).awaitBanner();
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @ParameterizedTest
    @CsvSource({
        "KCAT, none", "KCAT, gzip", "KCAT, snappy", "KCAT, lz4", "KCAT, zstd",
        "KAFKA_PYTHON, none", "KAFKA_PYTHON, gzip", "KAFKA_PYTHON, snappy", "KAFKA_PYTHON, lz4", "KAFKA_PYTHON, zstd",
        "KAFKAJS, none", "KAFKAJS, gzip"
    })
    void whatItWritesIsStoredInItsCodecAndReadBackByItAndByJava(Client client, String codec) throws Exception {
        List<String> values = values("v", 200);

        run(client, values, "produce", codec);

        assertThat(storedCodecs()).containsOnly(CompressionType.forName(codec));
        assertThat(run(client, List.of(), "consume", topic, "200")).containsExactlyInAnyOrderElementsOf(values);
        var java = new Clients(plan.bootstrapServers());
        assertThat(IntStream.range(0, PARTITIONS).boxed().flatMap(partition -> java.read(topic, partition).stream()))
                .containsExactlyInAnyOrderElementsOf(values);
    }

    @ParameterizedTest
    @EnumSource
    void itsGroupResumesWhereItCommitted(Client client) throws Exception {
        for (String round : List.of("first", "second")) {
            run(client, values(round, 20), "produce", "none");

            assertThat(run(client, List.of(), "consume", topic, "20"))
                    .containsExactlyInAnyOrderElementsOf(values(round, 20));
        }
        try (Admin admin = new Clients(plan.bootstrapServers()).admin()) {
            var offsets = admin.listConsumerGroupOffsets(topic)
                    .partitionsToOffsetAndMetadata()
                    .get();
            assertThat(offsets.values().stream()
                            .mapToLong(OffsetAndMetadata::offset)
                            .sum())
                    .isEqualTo(40);
        }
    }

    /** Repetitive, because clients send a batch uncompressed where compression does not shrink it. */
    private static List<String> values(String prefix, int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> prefix + index + "-" + "x".repeat(500))
                .toList();
    }

    private List<String> run(Client client, List<String> input, String verb, String... arguments) throws Exception {
        String script =
                Path.of("src", "test", "resources", "clients", client.script).toString();
        List<String> command =
                new ArrayList<>(List.of(client.interpreter, script, verb, plan.bootstrapServers(), topic));
        command.addAll(List.of(arguments));
        return Program.run(root, command, input).lines();
    }

    private List<CompressionType> storedCodecs() throws IOException {
        List<CompressionType> codecs = new ArrayList<>();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            Path segment = plan.logDir(1).resolve(topic + "-" + partition).resolve("00000000000000000000.log");
            if (Files.exists(segment)) {
                MemoryRecords.readableRecords(ByteBuffer.wrap(Files.readAllBytes(segment)))
                        .batches()
                        .forEach(batch -> codecs.add(batch.compressionType()));
            }
        }
        return codecs;
    }
}

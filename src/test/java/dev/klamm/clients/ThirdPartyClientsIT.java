package dev.klamm.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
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
 * Clients that share no code with Kafka's Java one, and very old ones; {@code .ci/run} installs them. Each has a script
 * that takes {@code produce BROKER TOPIC CODEC} or {@code consume BROKER TOPIC GROUP COUNT}, with one value on each
 * line.
 */
@Tag("external")
class ThirdPartyClientsIT {
    private static final int PARTITIONS = 2;
    private static final String SCRIPTS = "src/test/resources/clients/";
    private static final String PYTHON = "/usr/bin/python3 " + SCRIPTS + "kafka_python.py";

    enum Client {
        KCAT("bash " + SCRIPTS + "kcat.sh"),
        KAFKA_PYTHON(PYTHON),
        KAFKAJS("node " + SCRIPTS + "kafkajs.js"),
        PYTHON_AS_0_8(PYTHON + " 0.8.2"),
        PYTHON_AS_0_9(PYTHON + " 0.9"),
        PYTHON_AS_0_10(PYTHON + " 0.10.1"),
        JAVA_0_10("java -XX:TieredStopAtLevel=1 -cp target/clients/old/* --source 17 " + SCRIPTS + "OldClient.txt");

        private final String command;

        Client(String command) {
            this.command = command;
        }
    }

    @TempDir
    static Path root;

    private static ClusterPlan plan;
    private static BrokerProcess broker;

    /** The client's first use creates the topic automatically, as it would for a new user. */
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
        "KCAT, none",
        "KCAT, gzip",
        "KCAT, snappy",
        "KCAT, lz4",
        "KCAT, zstd",
        "KAFKA_PYTHON, none",
        "KAFKA_PYTHON, gzip",
        "KAFKA_PYTHON, snappy",
        "KAFKA_PYTHON, lz4",
        "KAFKA_PYTHON, zstd",
        "KAFKAJS, none",
        "KAFKAJS, gzip",
        "PYTHON_AS_0_8, gzip",
        "PYTHON_AS_0_9, snappy",
        "PYTHON_AS_0_10, snappy",
        "JAVA_0_10, gzip"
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
        List<String> command = new ArrayList<>(List.of(client.command.split(" ")));
        command.addAll(List.of(verb, plan.bootstrapServers(), topic));
        command.addAll(List.of(arguments));
        String modules = Path.of("target/clients/node_modules").toAbsolutePath().toString();
        return ChildProcess.feed(Map.of("NODE_PATH", modules), command, input).lines();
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

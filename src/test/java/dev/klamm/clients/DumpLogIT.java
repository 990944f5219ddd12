package dev.klamm.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.KafkaRelease;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kafka 3.9's own dump-log reads the files that a broker leaves behind. */
@Tag("external")
class DumpLogIT {
    private static final String TOPIC = "orders";
    private static final int RECORDS = 100;

    @TempDir
    static Path root;

    private static ClusterPlan plan;

    @BeforeAll
    static void writeAndStop() {
        plan = new ClusterPlan(root, 1, Map.of("offsets.topic.num.partitions", "1"));
        var clients = new Clients(plan.bootstrapServers());
        try (BrokerProcess broker = BrokerProcess.launch(plan.settings(1)).awaitBanner()) {
            clients.createTopic(new NewTopic(TOPIC, 1, (short) 1)
                    .configs(Map.of("segment.bytes", "4096", "index.interval.bytes", "200")));
            try (var producer = clients.producer(Map.of("compression.type", "lz4", "linger.ms", "0"))) {
                for (int i = 0; i < RECORDS; i++) {
                    assertThat(producer.send(new ProducerRecord<>(TOPIC, "key-" + i, "value-" + i)))
                            .succeedsWithin(Clients.TIMEOUT);
                }
            }
            try (var consumer = clients.consumer(
                    Map.of("group.id", "readers", "client.id", "reader", "enable.auto.commit", "false"))) {
                consumer.subscribe(List.of(TOPIC));
                assertThat(consumer.poll(Clients.TIMEOUT)).isNotEmpty();
                consumer.commitSync(
                        Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(42, Optional.of(0), "a note")));
            }
            broker.terminate();
        }
    }

    @Test
    void readsEveryRecordOfEverySegment() throws Exception {
        List<String> lines = dump(TOPIC, ".log", "--print-data-log");

        assertThat(lines).filteredOn(line -> line.startsWith("Dumping")).hasSizeGreaterThan(1);
        assertThat(lines)
                .filteredOn(line -> line.startsWith("baseOffset"))
                .hasSize(RECORDS)
                .allMatch(line -> line.contains("compresscodec: lz4") && line.endsWith("isvalid: true"));
        assertThat(lines.stream()
                        .filter(line -> line.contains("payload: "))
                        .map(line -> line.replaceFirst(".*payload: ", "")))
                .containsExactlyElementsOf(
                        IntStream.range(0, RECORDS).mapToObj(i -> "value-" + i).toList());
    }

    @ParameterizedTest
    @CsvSource({".index, offset: [1-9]\\d* position: [1-9]\\d*", ".timeindex, timestamp: [1-9]\\d* offset: \\d+"})
    void findsThatTheIndexesMatchTheSegments(String suffix, String entry) throws Exception {
        assertThat(dump(TOPIC, suffix))
                .filteredOn(line -> !line.startsWith("Dumping"))
                .isNotEmpty()
                .allMatch(line -> line.matches(entry));
    }

    @Test
    void readsTheProducersLastSequenceFromTheSnapshot() throws Exception {
        assertThat(dump(TOPIC, ".snapshot"))
                .anyMatch(line -> line.startsWith("producerId: ") && line.contains("lastSequence: " + (RECORDS - 1)));
    }

    @Test
    void decodesGroupsAndOffsets() throws Exception {
        assertThat(String.join("\n", dump("__consumer_offsets", ".log", "--offsets-decoder")))
                .contains("\"group\":\"readers\"", "\"clientId\":\"reader\"", "\"protocol\":\"range\"")
                .contains("\"offset\":42,\"leaderEpoch\":0,\"metadata\":\"a note\"");
    }

    /** The tool reports mismatches on standard error but still exits with 0, so standard error must be empty. */
    private static List<String> dump(String topic, String suffix, String... flags) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(flags));
        try (Stream<Path> files = Files.list(plan.logDir(1).resolve(topic + "-0"))) {
            arguments.add("--files");
            arguments.add(files.map(Path::toString)
                    .filter(file -> file.endsWith(suffix))
                    .sorted()
                    .collect(Collectors.joining(",")));
        }
        List<String> command = KafkaRelease.V3_9.command(
                KafkaRelease.cheapStartWith(), "kafka.tools.DumpLogSegments", arguments.toArray(String[]::new));
        ChildProcess.Streams output = ChildProcess.feed(Map.of(), command, List.of());
        assertThat(output.errors()).isEmpty();
        return output.lines();
    }
}

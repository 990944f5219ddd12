package dev.klamm.api.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka's own tools, on a broker with an open transaction. */
@Tag("external")
class TransactionsToolIT {
    private static final String TOPIC = "accounts";
    private static final String STATE = "__transaction_state-0";

    private LocalCluster cluster;
    private WireProducer producer;
    private Path toolSettings;

    @BeforeEach
    void leaveATransactionOpen(@TempDir Path directory) throws IOException {
        // The tool never closes its client, which would keep reconnecting to the port until this process ends.
        toolSettings = Files.write(
                directory.resolve("tool.properties"),
                List.of(
                        "reconnect.backoff.ms=3600000",
                        "reconnect.backoff.max.ms=3600000",
                        "metadata.recovery.strategy=none"));
        cluster = LocalCluster.start(1, Map.of("transaction.state.log.num.partitions", "1"));
        cluster.clients().createTopic(TOPIC, 1, 1);
        try (var client = new WireClient(cluster.broker(1).listeners().get(0).port())) {
            producer = new WireProducer(client, "payments", TOPIC).started();
            assertThat(producer.write(12, 0, "kept")).isEqualTo(Errors.NONE);
            assertThat(producer.commit(5)).isEqualTo(Errors.NONE);
            assertThat(producer.write(12, 0, "stuck")).isEqualTo(Errors.NONE);
        }
    }

    @AfterEach
    void stopBroker() {
        cluster.close();
    }

    @Test
    void aHangingTransactionIsFoundAndAborted() {
        assertThat(transactions("list")).containsPattern("payments\\s+1\\s+" + producer.producerId + "\\s+Ongoing");
        assertThat(transactions("describe", "--transactional-id=payments")).contains("Ongoing", TOPIC + "-0");
        assertThat(findHanging()).doesNotContain(TOPIC);

        // Only a coordinator that has lost its records leaves a transaction hanging.
        cluster.stopBroker(1);
        LocalCluster.delete(cluster.plan().logDir(1).resolve(STATE));
        cluster.startAll();
        cluster.clients().write(TOPIC, 0, List.of("behind"));
        assertThat(findHanging()).containsPattern(TOPIC + "\\s+0\\s+" + producer.producerId + "\\s+1\\s+\\d+\\s+2\\s");
        assertThat(stableOffset()).isEqualTo(2);

        transactions("abort", "--topic=" + TOPIC, "--partition=0", "--start-offset=2");

        assertThat(findHanging()).doesNotContain(TOPIC);
        assertThat(stableOffset()).isEqualTo(5);
    }

    @Test
    void kafka39ReadsTheCoordinatorsRecords() {
        Path segment = cluster.plan().logDir(1).resolve(STATE).resolve("0".repeat(20) + ".log");

        assertThat(KafkaTools.of(KafkaRelease.V3_9)
                        .run("dump-log", "--transaction-log-decoder", "--files", segment.toString()))
                .contains("transactionalId=payments")
                .containsSubsequence("state=Empty", "state=Ongoing", "state=PrepareCommit", "state=CompleteCommit")
                .contains("partitions=[" + TOPIC + "-0]");
    }

    private String findHanging() {
        return transactions("find-hanging", "--broker-id=1", "--max-transaction-timeout=0");
    }

    private String transactions(String... arguments) {
        var all = Stream.concat(
                Stream.of("--bootstrap-server=" + cluster.bootstrapServers(), "--command-config=" + toolSettings),
                Stream.of(arguments));
        return KafkaTools.of(KafkaRelease.V4_4).run("transactions", all.toArray(String[]::new));
    }

    private long stableOffset() {
        var partition = new TopicPartition(TOPIC, 0);
        try (var consumer = cluster.clients().consumer(Map.of("isolation.level", "read_committed"))) {
            return consumer.endOffsets(List.of(partition)).get(partition);
        }
    }
}

package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Producers with no limit on requests in flight send twice what the follower's link carries in its allowed lag. */
@Tag("faults")
class SlowLinkIT {
    private static final int LINK_BYTES_PER_SECOND = 4_000_000;
    private static final int LAG_MAX_SECONDS = 5;
    private static final String VALUE = "x".repeat(10_000);
    private static final int RECORDS = 2 * LAG_MAX_SECONDS * LINK_BYTES_PER_SECOND / VALUE.length();

    private static final LinkProxies LINKS = new LinkProxies();
    private static final List<BrokerProcess> BROKERS = new ArrayList<>();
    private static Clients clients;

    @BeforeAll
    static void startTwoBrokers(@TempDir Path root) throws IOException {
        var plan = new ClusterPlan(
                root,
                2,
                Map.of(
                        "replica.lag.time.max.ms", Integer.toString(LAG_MAX_SECONDS * 1000),
                        "failure.detection.timeout.ms", "30000",
                        "listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,PEERS:PLAINTEXT",
                        "inter.broker.listener.name", "PEERS"));
        clients = new Clients(plan.bootstrapServers());
        for (int id : plan.ids()) {
            Map<String, String> settings = plan.settings(id);
            String listeners = settings.get("listeners") + ",PEERS://127.0.0.1:";
            int peerPort = Ports.free();
            settings.put("listeners", listeners + peerPort);
            settings.put("advertised.listeners", listeners + LINKS.proxy(id, peerPort));
            BROKERS.add(BrokerProcess.launch(settings).awaitBanner());
        }
        LINKS.limitTo(LINK_BYTES_PER_SECOND);
    }

    @AfterAll
    static void stop() throws IOException {
        BROKERS.forEach(BrokerProcess::close);
        LINKS.close();
    }

    @ParameterizedTest(name = "acks={0}, {1} producers, {2} partitions")
    @CsvSource({"all, 1, 1", "1, 3, 12"})
    void producersSlowDownAndTheFollowerStaysInSync(String acks, int producerCount, int partitions) throws IOException {
        assertStaysInSync("acks-" + acks, acks, producerCount, partitions, 200_000);
    }

    @Test
    void dozensOfProducersDoNotAddUpToALongBacklog() throws IOException {
        assertStaysInSync("dozens", "1", 40, 8, 16_384);
    }

    private static void assertStaysInSync(String topic, String acks, int producerCount, int partitions, int batchBytes)
            throws IOException {
        Map<Integer, List<Integer>> assignment = new HashMap<>();
        IntStream.range(0, partitions).forEach(partition -> assignment.put(partition, List.of(1, 2)));
        clients.createTopic(new NewTopic(topic, assignment).configs(Map.of("min.insync.replicas", "2")));

        List<KafkaProducer<String, String>> producers = IntStream.range(0, producerCount)
                .mapToObj(unused -> clients.producer(Map.of(
                        "acks",
                        acks,
                        "enable.idempotence",
                        false,
                        "max.in.flight.requests.per.connection",
                        1000,
                        "batch.size",
                        batchBytes,
                        "buffer.memory",
                        100_000_000)))
                .toList();
        List<Future<RecordMetadata>> results = new ArrayList<>();
        for (int i = 0; i < RECORDS; i++) {
            var record = new ProducerRecord<String, String>(topic, i % partitions, null, VALUE);
            results.add(producers.get(i % producerCount).send(record));
        }
        producers.forEach(producer -> producer.close(Clients.TIMEOUT));

        results.forEach(result -> assertThat(result).succeedsWithin(Clients.TIMEOUT));
        await().atMost(Clients.TIMEOUT).until(() -> committedRecords(topic, partitions) >= RECORDS);
        assertThat(committedRecords(topic, partitions)).isEqualTo(RECORDS);
        assertThat(controllersMetrics()).containsPattern("(?m)^klamm_controller_isr_shrinks_total(\\{.*})? 0(\\.0)?$");
    }

    private static long committedRecords(String topic, int partitions) {
        try (KafkaConsumer<String, String> consumer = clients.consumer(Map.of())) {
            List<TopicPartition> all = IntStream.range(0, partitions)
                    .mapToObj(partition -> new TopicPartition(topic, partition))
                    .toList();
            return consumer.endOffsets(all).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
        }
    }

    private static String controllersMetrics() throws IOException {
        try (InputStream in =
                BROKERS.get(0).dashboard().resolve("/metrics").toURL().openStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}

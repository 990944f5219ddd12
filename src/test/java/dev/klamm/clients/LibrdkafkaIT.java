package dev.klamm.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.MetricsSubscriptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A recent librdkafka, which {@code .ci/install-clients} installs, against three brokers. */
@Tag("external")
class LibrdkafkaIT {
    private static LocalCluster cluster;

    private final String topic = "t-" + UUID.randomUUID();

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(
                3, Map.of("group.consumer.heartbeat.interval.ms", "100", "group.initial.rebalance.delay.ms", "0"));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void membersWithServerSideAssignmentHandOverOnlyWhatMoves() throws Exception {
        cluster.clients().createTopic(topic, 4, 3);
        for (int partition = 0; partition < 4; partition++) {
            cluster.clients().write(topic, partition, List.of("a", "b", "c"));
        }

        assertThat(run("share", "12")).containsExactly("shares 2 2", "inherited 6", "revoked 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aTransactionCommitsOrAbortsRecordsAndOffsetsTogether(String protocol) throws Exception {
        cluster.clients().createTopic(topic, 1, 3);
        cluster.clients().createTopic("copy-" + topic, 1, 3);
        cluster.clients().write(topic, 0, List.of("a", "b"));

        assertThat(run("copy", "copy-" + topic, protocol, "2"))
                .containsExactly("aborted 0", "committed 2", "committed a", "committed b");
    }

    @Test
    void aProducerPushesItsQueueTime() throws Exception {
        cluster.clients().createTopic(topic, 1, 3);
        try (Admin admin = cluster.clients().admin()) {
            MetricsSubscriptions.subscribe(admin, cluster.bootstrapServers(), topic, "org.apache.kafka.producer.");
        }
        String[] dashboards = Stream.of(1, 2, 3)
                .map(id -> cluster.broker(id).dashboard().toString())
                .toArray(String[]::new);

        assertThat(run("push", dashboards))
                .contains(
                        "klamm_telemetry_producer_record_queue_time_avg",
                        "klamm_telemetry_producer_node_request_latency_avg");
    }

    private List<String> run(String verb, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                "target/clients/confluent/bin/python",
                "src/test/resources/clients/librdkafka.py",
                verb,
                cluster.bootstrapServers(),
                topic));
        command.addAll(List.of(arguments));
        return ChildProcess.feed(Map.of(), command, List.of()).lines();
    }
}

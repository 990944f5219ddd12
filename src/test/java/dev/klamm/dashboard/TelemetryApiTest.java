package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.eventually;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.security.acl.AccessRights;
import dev.klamm.telemetry.OtlpSamples;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.Clients;
import dev.klamm.testing.MetricsSubscriptions;
import dev.klamm.testing.WireClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.GetTelemetrySubscriptionsRequestData;
import org.apache.kafka.common.message.PushTelemetryRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What real clients push, as the API and the scrape of a broker with ACLs show it. */
class TelemetryApiTest {
    private static AclCluster guarded;
    private static DashboardClient anonymous;
    private static DashboardClient root;

    @BeforeAll
    static void start() {
        guarded = new AclCluster(1, Map.of());
        guarded.createTopics("secret");
        MetricsSubscriptions.subscribe(
                guarded.root(), "127.0.0.1:" + guarded.openPort(1), "app-.*", "org.apache.kafka.");
        anonymous = new DashboardClient(guarded.cluster().broker(1).dashboard());
        root = anonymous.as("root:root-password");
    }

    @AfterAll
    static void stop() {
        guarded.close();
    }

    @Test
    void javaClientsAreShownToThoseWithRights() {
        Clients clients = guarded.cluster().clients();
        try (var producer = clients.producer(settings("app-writer", Map.of()));
                var consumer = clients.consumer(
                        settings("app-reader", Map.of("group.id", "readers", "enable.auto.commit", false)))) {
            consumer.assign(List.of(new TopicPartition("secret", 0)));
            consumer.seek(new TopicPartition("secret", 0), 0);
            eventually(() -> {
                producer.send(new ProducerRecord<>("secret", "value")).get();
                consumer.poll(Duration.ofMillis(50));
                assertThat(root.items("/clients?search=app-&sort=clientId"))
                        .satisfiesExactly(
                                reader -> {
                                    assertThat(reader.getDouble("pollIntervalMaxMs"))
                                            .isPositive();
                                    assertThat(reader.getString("group")).isEqualTo("readers");
                                },
                                writer -> assertThat(writer.getDouble("queueTimeAvgMs"))
                                        .isNotNegative());
                assertThat(scrape(root))
                        .contains("klamm_telemetry_consumer_time_between_poll_avg{client_id=\"app-reader\"")
                        .containsPattern("klamm_telemetry_producer_topic_record_send_total\\{.*topic=\"secret\"} [1-9]")
                        .contains("klamm_client_telemetry_omitted_series_total 0.0");
            });
            assertHiddenWithoutRights(producer.clientInstanceId(Clients.TIMEOUT));
        }
    }

    @Test
    void aPushIsKeptInEveryCodecUntilItsClientTerminates() {
        try (var client = new WireClient(guarded.openPort(1))) {
            for (CompressionType codec : CompressionType.values()) {
                byte[] metrics = OtlpSamples.payload(
                        OtlpSamples.gauge("org.apache.kafka.in." + codec.name, 1), OtlpSamples.gauge("unwanted", 1));
                PushTelemetryRequestData push = pushOf(client, codec, OtlpSamples.compress(codec, metrics));

                assertThat(send(client, push)).isEqualTo(Errors.NONE);
                assertThat(scrape(root))
                        .contains("klamm_telemetry_in_" + codec.name)
                        .doesNotContain("unwanted");
                assertThat(send(client, push.setTerminating(true))).isEqualTo(Errors.NONE);
                assertThat(scrape(root)).doesNotContain("klamm_telemetry_in_", "client_id=\"" + WireClient.CLIENT_ID);
            }
        }
    }

    @Test
    void aPushThatIsMalformedOrGrowsTooLargeIsRefused() {
        try (var client = new WireClient(guarded.openPort(1))) {
            assertThat(send(client, pushOf(client, CompressionType.NONE, new byte[] {-1})))
                    .isEqualTo(Errors.INVALID_RECORD);
            for (CompressionType codec : List.of(CompressionType.ZSTD, CompressionType.SNAPPY)) {
                assertThat(send(client, pushOf(client, codec, OtlpSamples.compress(codec, new byte[5 << 20]))))
                        .isEqualTo(Errors.TELEMETRY_TOO_LARGE);
            }
        }
    }

    private static void assertHiddenWithoutRights(Uuid writer) {
        String values = "/client/metrics?pageSize=1000&user=root&host=127.0.0.1&instanceId=" + writer;
        DashboardClient alice = anonymous.as("alice:alice-password");
        assertThat(root.get(values).encode()).contains("secret");
        assertThat(scrape(anonymous)).doesNotContain("klamm_telemetry_", "app-", "secret");

        guarded.allow("alice", ResourceType.CLUSTER, AccessRights.CLUSTER_NAME, DESCRIBE);
        guarded.allow("alice", ResourceType.GROUP, "*", DESCRIBE);
        guarded.allow("alice", ResourceType.TOPIC, "*", DESCRIBE);
        assertThat(scrape(alice)).contains("klamm_metrics_clients_hidden").doesNotContain("klamm_telemetry_", "app-");
        assertThat(alice.send("GET", values, null).refusal()).isEqualTo("403 forbidden");

        guarded.allow("alice", ResourceType.TRANSACTIONAL_ID, "*", DESCRIBE);
        guarded.deny("alice", ResourceType.TOPIC, "secret", DESCRIBE);
        assertThat(alice.get(values).encode()).contains("record.queue.time.avg").doesNotContain("secret");
    }

    private static PushTelemetryRequestData pushOf(WireClient client, CompressionType codec, byte[] bytes) {
        var subscription = client.send(Apis.GET_TELEMETRY_SUBSCRIPTIONS, new GetTelemetrySubscriptionsRequestData());
        return new PushTelemetryRequestData()
                .setClientInstanceId(subscription.clientInstanceId())
                .setSubscriptionId(subscription.subscriptionId())
                .setCompressionType(codec.id)
                .setMetrics(ByteBuffer.wrap(bytes));
    }

    private static Errors send(WireClient client, PushTelemetryRequestData push) {
        return Errors.forCode(client.send(Apis.PUSH_TELEMETRY, push).errorCode());
    }

    private static Map<String, Object> settings(String clientId, Map<String, ?> more) {
        Map<String, Object> settings = guarded.login("root");
        settings.put("client.id", clientId);
        settings.putAll(more);
        return settings;
    }

    private static String scrape(DashboardClient as) {
        return as.raw("GET", "/metrics", null).body();
    }
}

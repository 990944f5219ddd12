package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.eventually;
import static dev.klamm.dashboard.DashboardClient.objects;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.AclCluster;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.TestCertificateAuthority;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whose traffic counts where, and how far followers are behind. Broker 1 leads every topic. */
class FiguresApiTest {
    private static AclCluster guarded;
    private static DashboardClient first;
    private static DashboardClient second;

    @BeforeAll
    static void start(@TempDir Path keys) {
        // Brokers that log in to each other open the cluster bus only with a certificate.
        var authority = new TestCertificateAuthority(keys);
        Map<String, String> settings =
                new HashMap<>(authority.issue("CN=broker").keySettings());
        settings.putAll(authority.trustSettings());
        guarded = new AclCluster(2, settings);
        createTopic("copied", 1, 2);
        first = new DashboardClient(guarded.cluster().broker(1).dashboard()).as("root:root-password");
        second = new DashboardClient(guarded.cluster().broker(2).dashboard()).as("root:root-password");
    }

    @AfterAll
    static void stop() {
        guarded.close();
    }

    @Test
    void theDashboardsReadsCountNowhereButAClientWithItsNameDoes() {
        createTopic("browsed", 1);
        clients("writer").write("browsed", 0, List.of("a", "needle", "c"));
        String out = "klamm_topic_bytes_out_total{topic=\"browsed\"}";
        String lookups = "klamm_requests_total{api=\"ListOffsets\"}";
        double lookupsBefore = scrape(first).get(lookups);

        for (DashboardClient api : List.of(first, second)) {
            JsonObject found = api.post("/topics/browsed/records/read", "{'from':'start','search':'needle'}");
            assertThat(objects(found, "records")).hasSize(1);
        }

        assertThat(scrape(first)).containsEntry(out, 0.0).containsEntry(lookups, lookupsBefore);
        assertThat(first.items("/brokers/1/clients"))
                .noneMatch(client -> client.getString("clientId").matches("(broker|controller)-.*"));

        clients("broker-1-dashboard").read("browsed", 0);

        Map<String, Double> series = scrape(first);
        Double stored = series.get("klamm_topic_size_bytes{topic=\"browsed\"}");
        assertThat(series)
                .containsEntry(out, stored)
                .containsEntry(ofClient("bytes_out", "broker-1-dashboard"), stored)
                .containsEntry(ofClient("bytes_in", "writer"), stored)
                .containsEntry(ofClient("records_in", "writer"), 3.0);
    }

    @Test
    void theDashboardsFetchesAreNotInTheLatency() {
        try (LocalCluster alone = LocalCluster.start(1)) {
            alone.clients().createTopic("quiet", 1, 1);
            alone.clients().write("quiet", 0, List.of("a"));
            var api = new DashboardClient(alone.broker(1).dashboard());

            assertThat(objects(api.post("/topics/quiet/records/read", "{'from':'start'}"), "records"))
                    .hasSize(1);

            eventually(() -> assertThat(scrape(api))
                    .containsEntry("klamm_request_duration_seconds_count{api=\"Fetch\"}", 0.0)
                    .containsEntry("klamm_requests_total{api=\"Fetch\"}", 0.0)
                    .containsEntry("klamm_client_connections", 0.0));
            assertThat(scrape(api).get("klamm_connections{listener=\"PLAINTEXT\"}"))
                    .isPositive();
        }
    }

    @Test
    void anotherBrokersDashboardShowsAClientsRatesAndItsThrottling() {
        createTopic("busy", 1);
        first.send(
                        "PATCH",
                        "/quotas",
                        "{'entity':[{'type':'client-id','name':'eager'}],'set':{'producer_byte_rate':1000}}")
                .ok();
        try (var producer = clients("eager").producer()) {
            eventually(() -> {
                producer.send(new ProducerRecord<>("busy", "x".repeat(1000))).get();
                producer.send(new ProducerRecord<>("busy", "x".repeat(1000))).get();
                List<JsonObject> rows = second.items("/brokers/1/client-traffic?search=eager");
                assertThat(rows).hasSize(1);
                assertThat(rows.get(0).getString("user")).isEqualTo("root");
                assertThat(rows.get(0).getDouble("bytesInPerSecond")).isPositive();
                assertThat(rows.get(0).getDouble("bytesOutPerSecond")).isZero();
                assertThat(rows.get(0).getDouble("throttledFraction")).isPositive();
            });
            assertThat(second.items("/brokers/1/clients?search=eager"))
                    .isNotEmpty()
                    .allMatch(client -> client.getString("user").equals("root"));
        }
        assertThat(scrape(first).get(ofClient("throttled_seconds", "eager"))).isPositive();
    }

    @Test
    void clientIdsNeedTheirRightsInTheMetricsToo() {
        createTopic("watched", 1);
        clients("producer-secret").write("watched", 0, List.of("a"));
        DashboardClient alice = first.as("alice:alice-password");
        guarded.allow("alice", ResourceType.CLUSTER, "kafka-cluster", AclOperation.DESCRIBE);
        guarded.allow("alice", ResourceType.TOPIC, "*", AclOperation.DESCRIBE);
        guarded.allow("alice", ResourceType.GROUP, "*", AclOperation.DESCRIBE);

        eventually(() -> assertThat(textFor(alice)).contains("topic=\"watched\""));
        assertThat(textFor(alice)).contains("klamm_metrics_clients_hidden 1").doesNotContain("producer-secret", "root");
        assertThat(textFor(first.with()))
                .contains("klamm_follower_lag_seconds{")
                .doesNotContain("producer-secret", "root");
        assertThat(alice.send("GET", "/brokers/1/client-traffic", null).refusal())
                .isEqualTo("403 forbidden");

        guarded.allow("alice", ResourceType.TRANSACTIONAL_ID, "*", AclOperation.DESCRIBE);

        eventually(() ->
                assertThat(textFor(alice)).contains("producer-secret").doesNotContain("klamm_metrics_clients_hidden"));
    }

    @Test
    void aStoppedFollowerFallsBehindAndCatchesUp() {
        clients("writer").write("copied", 0, List.of("a"));
        guarded.allow("bob", ResourceType.CLUSTER, "kafka-cluster", AclOperation.DESCRIBE);
        eventually(() ->
                assertThat(lagOfSecond(second)).containsEntry("lagRecords", 0).containsEntry("lagMs", 0));

        guarded.cluster().stopBroker(2);
        try {
            eventually(() -> assertThat(lagOfSecond(first)).containsEntry("outOfSync", 1));
            clients("writer").write("copied", 0, Collections.nCopies(500, "b"));

            eventually(() -> assertThat(scrape(first))
                    .containsEntry("klamm_follower_lag_records{follower=\"2\",in_sync=\"false\"}", 500.0)
                    .containsEntry("klamm_follower_lag_records{follower=\"2\",in_sync=\"true\"}", 0.0)
                    .containsEntry(
                            "klamm_replica_lag_records{follower=\"2\",partition=\"0\",topic=\"copied\"}", 500.0));
            assertThat(scrape(first).get("klamm_follower_lag_seconds{follower=\"2\",in_sync=\"false\"}"))
                    .isGreaterThanOrEqualTo(1);
            eventually(() -> assertThat(lagOfSecond(first))
                    .containsEntry("lagRecords", 500)
                    .containsEntry("furthest", Map.of("topic", "copied", "partition", 0, "lagRecords", 500)));
            assertThat(lagOfSecond(first.as("bob:bob-password")))
                    .containsEntry("lagRecords", 500)
                    .containsEntry("furthest", null);
        } finally {
            guarded.cluster().startBroker(2);
            second = new DashboardClient(guarded.cluster().broker(2).dashboard()).as("root:root-password");
        }
        eventually(() -> assertThat(lagOfSecond(first))
                .containsEntry("lagRecords", 0)
                .containsEntry("outOfSync", 0)
                .containsEntry("unknown", 0));
    }

    private static Map<String, Object> lagOfSecond(DashboardClient api) {
        List<JsonObject> leaders = objects(api.get("/brokers/2/replication"), "leaders");
        assertThat(leaders).hasSize(1);
        return leaders.get(0).getMap();
    }

    private static void createTopic(String name, Integer... replicas) {
        clients("creator").createTopic(new NewTopic(name, Map.of(0, List.of(replicas))));
    }

    private static Clients clients(String clientId) {
        Map<String, Object> settings = guarded.login("root");
        settings.put("client.id", clientId);
        return new Clients(guarded.cluster().bootstrapServers(), settings);
    }

    private static String ofClient(String figure, String clientId) {
        return "klamm_client_" + figure + "_total{client_id=\"" + clientId + "\",user=\"root\"}";
    }

    private static String textFor(DashboardClient api) {
        return api.raw("GET", "/metrics", null).body();
    }

    private static Map<String, Double> scrape(DashboardClient api) {
        Map<String, Double> series = new HashMap<>();
        for (String line :
                textFor(api).lines().filter(each -> each.startsWith("klamm_")).toList()) {
            int space = line.lastIndexOf(' ');
            series.put(line.substring(0, space), Double.valueOf(line.substring(space)));
        }
        return series;
    }
}

package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.encode;
import static dev.klamm.dashboard.DashboardClient.eventually;
import static dev.klamm.dashboard.DashboardClient.objects;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The views of a cluster of three, over HTTP. The last test stops a broker. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterApiTest {
    private static final String MARKUP = "<img src=x onerror=\"alert('&')\">/../ü\\";
    private static final String GROUP = "?id=" + encode(MARKUP);

    private static LocalCluster cluster;
    private static DashboardClient api;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(3, Map.of("dashboard.password", "s3cret"));
        api = apiOf(1);
        api.post(
                "/topics",
                "{'name':'orders','partitions':3,'replicationFactor':3,'settings':{'min.insync.replicas':'3'}}");
        for (int partition = 0; partition < 3; partition++) {
            cluster.clients().write("orders", partition, Collections.nCopies(10, "order"));
        }
        for (int id = 1; id <= 3; id++) {
            DashboardClient each = apiOf(id);
            eventually(() -> assertThat(each.get("/cluster").getJsonArray("staleBrokers"))
                    .isEmpty());
        }
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void everyBrokerShowsTheWholeCluster() {
        for (int id = 1; id <= 3; id++) {
            DashboardClient each = apiOf(id);
            eventually(() -> {
                assertThat(each.get("/cluster").getJsonObject("brokers").getInteger("up"))
                        .isEqualTo(3);
                assertThat(each.get("/topics/orders").getLong("records")).isEqualTo(30);
                assertThat(each.items("/partitions?topic=orders").stream()
                                .flatMap(partition -> objects(partition, "replicas").stream()))
                        .hasSize(9)
                        .allMatch(
                                replica -> "10".equals(replica.getString("endOffset")) && replica.getBoolean("inSync"));
            });
        }
        assertThat(api.get("/brokers/2").getLong("sizeBytes")).isPositive();
        assertThat(objects(api.get("/brokers/2"), "disks"))
                .singleElement()
                .matches(disk -> disk.getLong("freeBytes") > 0);
    }

    @Test
    void listsAreSearchedSortedAndPaged() {
        assertThat(api.items("/brokers?order=desc&pageSize=2"))
                .extracting(broker -> broker.getInteger("id"))
                .containsExactly(3, 2);
        assertThat(api.items("/brokers?order=desc&pageSize=2&page=2"))
                .extracting(broker -> broker.getInteger("id"))
                .containsExactly(1);
        assertThat(api.get("/partitions?search=ORDERS-1").getInteger("total")).isEqualTo(1);
        assertThat(api.items("/topics?page=2147483647&pageSize=1000")).isEmpty();
        for (String query : List.of("page=0", "pageSize=1001", "page=x", "sort=colour", "order=up", "internal=maybe")) {
            assertThat(api.send("GET", "/topics?" + query, null).refusal()).isEqualTo("400 bad_request");
        }
        assertThat(api.send("GET", "/brokers/9", null).refusal()).isEqualTo("404 not_found");
    }

    @Test
    void settingsNameTheirSourcesAndKeepSecrets() {
        assertThat(api.items("/topics/orders/settings?changed=true"))
                .singleElement()
                .satisfies(setting -> assertThat(setting.getMap())
                        .containsEntry("name", "min.insync.replicas")
                        .containsEntry("source", "topic")
                        .containsEntry("value", "3")
                        .containsEntry("defaultValue", "2"));
        assertThat(api.items("/brokers/3/settings?search=dashboard.port").get(0).getString("source"))
                .isEqualTo("file");
        assertThat(api.get("/brokers/3/settings?pageSize=1000").encode())
                .contains("dashboard.password")
                .doesNotContain("s3cret");
    }

    @Test
    void aTopicIsDeletedOnlyByItsName() {
        assertThat(api.post("/topics", "{'name':'brief','validateOnly':true}").getInteger("partitions"))
                .isEqualTo(1);
        assertThat(api.send("GET", "/topics/brief", null).refusal()).isEqualTo("404 not_found");
        api.post("/topics", "{'name':'brief'}");

        assertThat(api.send("POST", "/topics", "{'name':'brief'}").refusal()).isEqualTo("409 conflict");
        assertThat(api.send("POST", "/topics", "{'name':'b','replicationFactor':4}")
                        .refusal())
                .isEqualTo("400 bad_request");
        assertThat(api.send("POST", "/topics", "{'name':'b','partitons':4}").cause())
                .contains("partitons");
        assertThat(api.send("DELETE", "/topics/brief?confirm=orders", null).refusal())
                .isEqualTo("400 confirmation_needed");
        api.send("DELETE", "/topics/brief?confirm=brief", null).ok();
        eventually(() -> assertThat(api.items("/topics?search=brief")).isEmpty());
    }

    @Test
    void aGroupWithMarkupInItsNamesIsShownResetAndDeleted() {
        var first = new TopicPartition("orders", 0);
        try (KafkaConsumer<String, String> consumer = cluster.clients()
                .consumer(Map.of("group.id", MARKUP, "client.id", MARKUP, "enable.auto.commit", false))) {
            consumer.subscribe(List.of("orders"));
            await().atMost(Clients.TIMEOUT)
                    .pollInSameThread()
                    .until(() -> !consumer.poll(Duration.ofMillis(100)).isEmpty());
            consumer.commitSync(Map.of(
                    first, new OffsetAndMetadata(4), new TopicPartition("orders", 1), new OffsetAndMetadata(10)));

            eventually(() -> assertThat(api.items("/groups?topic=orders&state=Stable"))
                    .singleElement()
                    .satisfies(group -> assertThat(group.getMap())
                            .containsEntry("id", MARKUP)
                            .containsEntry("lag", 6)
                            .containsEntry("members", 1)));
            assertThat(api.items("/group/members" + GROUP).get(0).getString("clientId"))
                    .isEqualTo(MARKUP);
            assertThat(api.items("/group/partitions" + GROUP))
                    .extracting(position -> position.getInteger("lag"))
                    .containsExactly(6, 0, null);
            assertThat(api.get("/topics/orders").getJsonArray("groups")).containsExactly(MARKUP);
            assertThat(api.items("/brokers/" + api.get("/group" + GROUP).getInteger("coordinator")
                            + "/clients?search=onerror"))
                    .isNotEmpty()
                    .allMatch(client -> client.getString("clientId").equals(MARKUP));
            assertThat(api.post("/group/reset-preview" + GROUP, "{'to':'start'}")
                            .getJsonObject("blocker"))
                    .isNotNull();
            assertThat(reset("{'to':'start'}").refusal()).isEqualTo("409 conflict");
        }

        JsonObject preview = api.post("/group/reset-preview" + GROUP, "{'to':'shift','shift':-6}");
        assertThat(objects(preview, "changes"))
                .extracting(change -> change.getString("offset"))
                .containsExactly("0", "4");
        assertThat(preview.getLong("replayed")).isEqualTo(10);
        assertThat(api.get("/group" + GROUP).getLong("lag")).isEqualTo(6);
        reset("{'to':'time','timeMs':99999999999999}").ok();
        assertThat(api.get("/group" + GROUP).getString("trend")).isEqualTo("caughtUp");
        reset("{'to':'offset','topic':'orders','partitions':[0],'offset':'3'}").ok();

        DashboardClient coordinator = apiOf(api.get("/group" + GROUP).getInteger("coordinator"));
        eventually(() -> assertThat(api.get("/group/history" + GROUP).getJsonArray("lag"))
                .contains(7));
        assertThat(coordinator.raw("GET", "/metrics", null).body())
                .contains(
                        "klamm_group_lag_records{group=\"<img src=x onerror=\\\"alert('&')\\\">/../ü\\\\\",topic=\"orders\"} 7");
        api.send("DELETE", "/group" + GROUP + "&confirm=" + encode(MARKUP), null)
                .ok();
        assertThat(api.send("GET", "/group" + GROUP, null).refusal()).isEqualTo("404 not_found");
    }

    @Test
    void aGroupOfTheNewProtocolShowsItsAssignment() {
        api.post("/topics", "{'name':'modern','partitions':2}");
        cluster.clients().write("modern", 0, List.of("a"));
        try (KafkaConsumer<String, String> consumer =
                cluster.clients().consumer(Map.of("group.id", "modern", "group.protocol", "consumer"))) {
            consumer.subscribe(List.of("modern"));
            await().atMost(Clients.TIMEOUT)
                    .pollInSameThread()
                    .until(() -> !consumer.poll(Duration.ofMillis(100)).isEmpty());

            assertThat(api.get("/group?id=modern").getMap())
                    .containsEntry("type", "consumer")
                    .containsEntry("members", 1);
            assertThat(objects(api.items("/group/members?id=modern").get(0), "assignment"))
                    .containsExactly(JsonObject.of("topic", "modern", "partitions", JsonArray.of(0, 1)));
        }
    }

    @Test
    void theHistoryHoldsOtherBrokersTraffic() {
        cluster.clients().createTopic(new NewTopic("busy", Map.of(0, List.of(2))));
        eventually(() -> {
            api.send("POST", "/topics/busy/records", "{'value':{'data':'x'}}");
            JsonObject history = api.get("/history?broker=2");
            assertThat(history.getJsonArray("recordsInPerSecond"))
                    .anyMatch(rate -> rate instanceof Double known && known > 0);
            assertThat(history.getJsonArray("produceP99Ms")).anyMatch(Objects::nonNull);
            assertThat(api.get("/topics/busy").getDouble("bytesInPerSecond")).isPositive();
            assertThat(api.get("/history").getJsonArray("reporting")).contains(3);
        });
    }

    @Test
    void zooKeeperAndTheWayToConnectAreShown() {
        assertThat(objects(api.get("/zookeeper?path=/brokers/ids").getJsonObject("children"), "items"))
                .extracting(child -> child.getString("name"))
                .containsExactly("1", "2", "3");
        assertThat(api.get("/zookeeper?path=/controller").getJsonObject("data").getString("pretty"))
                .contains("\"brokerid\": ");
        assertThat(api.send("GET", "/zookeeper?path=/nothing", null).refusal()).isEqualTo("404 not_found");
        assertThat(api.send("GET", "/zookeeper?path=/a/../b", null).refusal()).isEqualTo("400 bad_request");

        JsonObject listener =
                objects(api.get("/connect?topic=orders"), "listeners").get(0);
        assertThat(listener.getString("bootstrapServers")).isEqualTo(cluster.bootstrapServers());
        assertThat(listener.getJsonArray("warnings")).isEmpty();
        assertThat(api.send("GET", "/connect?topic=" + encode("a;b"), null).refusal())
                .isEqualTo("400 bad_request");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aStoppedBrokerIsStaleAndNeverZero() {
        int victim = cluster.broker(1).metadata().controllerId() == 3 ? 2 : 3;

        cluster.broker(victim).bus().close();
        eventually(() ->
                assertThat(api.get("/brokers/" + victim).getString("status")).isEqualTo("stale"));
        assertThat(api.get("/topics/orders").getMap())
                .containsEntry("stale", true)
                .containsEntry("records", 30)
                .containsEntry("offline", 0);

        cluster.stopBroker(victim);

        eventually(() -> {
            assertThat(objects(api.get("/cluster").getJsonObject("health"), "findings"))
                    .extracting(finding -> finding.getString("message"))
                    .contains(
                            "3 partitions are below min.insync.replicas, refusing writes with acks=all, because broker "
                                    + victim + " is down.");
            assertThat(api.items("/events?broker=" + victim))
                    .extracting(event -> event.getString("kind"))
                    .contains("brokerLeft", "isrShrank");
            assertThat(api.items("/events"))
                    .extracting(event -> event.getString("kind"))
                    .contains("controllerElected");
            assertThat(api.items("/events?search=brief")).isEmpty();
            assertThat(api.get("/events")).isEqualTo(apiOf(5 - victim).get("/events"));
            assertThat(metric(1, "klamm_partitions_under_min_isr")
                            + metric(5 - victim, "klamm_partitions_under_min_isr"))
                    .isEqualTo(3);
        });
        JsonObject broker = api.get("/brokers/" + victim);
        assertThat(broker.getString("status")).isEqualTo("down");
        assertThat(broker.getLong("sizeBytes")).isPositive();

        eventually(() ->
                assertThat(api.get("/topics").getJsonArray("staleBrokers")).containsExactly(victim));
        assertThat(api.items("/partitions?topic=orders&state=underMinIsr").stream()
                        .flatMap(partition -> objects(partition, "replicas").stream()))
                .filteredOn(replica -> replica.getInteger("brokerId") == victim)
                .hasSize(3)
                .allMatch(replica -> replica.getBoolean("stale") && "10".equals(replica.getString("endOffset")));
        assertThat(api.send("GET", "/brokers/" + victim + "/clients", null).refusal())
                .isEqualTo("503 unavailable");
    }

    private static double metric(int brokerId, String name) {
        return apiOf(brokerId)
                .raw("GET", "/metrics", null)
                .body()
                .lines()
                .filter(line -> line.startsWith(name + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
                .findAny()
                .orElseThrow();
    }

    private static DashboardClient.Answer reset(String query) {
        JsonArray changes = api.post("/group/reset-preview" + GROUP, query).getJsonArray("changes");
        return api.send("POST", "/group/reset" + GROUP, JsonObject.of("confirm", MARKUP, "changes", changes));
    }

    private static DashboardClient apiOf(int brokerId) {
        return new DashboardClient(cluster.broker(brokerId).dashboard()).as("admin:s3cret");
    }
}

package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.eventually;
import static dev.klamm.dashboard.DashboardClient.objects;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The actions that keep a cluster of three running, over HTTP. */
class OperationsApiTest {
    private static LocalCluster cluster;
    private static DashboardClient api;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.planned(3, Map.of("transaction.state.log.num.partitions", "1"));
        Path first = cluster.plan().logDir(2);
        cluster.plan().settings(2).put("log.dirs", first + "," + first + "-second");
        cluster.startAll();
        api = new DashboardClient(cluster.broker(1).dashboard());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void settingsChangeAtEachLevelAndNameTheirSource() {
        api.post("/topics", "{'name':'tuned'}");
        String topic = "/topics/tuned/settings";

        patch("/cluster/settings", "{'set':{'log.retention.ms':'70000000'}}");
        eventually(() -> assertThat(setting(topic, "retention.ms"))
                .containsEntry("value", "70000000")
                .containsEntry("source", "liveCluster"));
        assertThat(setting("/cluster/settings", "log.retention.ms")).containsEntry("source", "liveCluster");
        patch("/brokers/3/settings", "{'set':{'log.retention.ms':'80000000'}}");
        eventually(() -> assertThat(setting("/brokers/3/settings", "log.retention.ms"))
                .containsEntry("source", "liveBroker")
                .containsEntry("editable", true));
        patch(topic, "{'set':{'retention.ms':'90000000'}}");
        eventually(() -> assertThat(setting(topic, "retention.ms"))
                .containsEntry("source", "topic")
                .containsEntry("defaultValue", "604800000"));

        assertThat(api.send("PATCH", topic, "{'set':{'retention.ms':'soon'}}").cause())
                .contains("retention.ms");
        assertThat(api.send("PATCH", "/brokers/3/settings", "{'set':{'broker.id':'7'}}")
                        .refusal())
                .isEqualTo("400 bad_request");
        patch(topic, "{'reset':['retention.ms']}");
        patch("/cluster/settings", "{'reset':['log.retention.ms']}");
        eventually(() -> assertThat(setting(topic, "retention.ms")).containsEntry("source", "default"));
    }

    @Test
    void aLogLevelChanges() {
        String logger = "dev.klamm.http.ApiRouter";
        patch("/brokers/2/loggers", "{'set':{'" + logger + "':'ERROR'}}");
        assertThat(setting("/brokers/2/loggers", logger)).containsEntry("level", "ERROR");
        patch("/brokers/2/loggers", "{'reset':['" + logger + "']}");
    }

    @Test
    void partitionsAreAddedAndRecordsDeleted() {
        api.post("/topics", "{'name':'trimmed','partitions':1}");
        cluster.clients().write("trimmed", 0, List.of("a", "b", "c"));

        assertThat(api.send("POST", "/topics/trimmed/partitions", "{'count':2}").refusal())
                .isEqualTo("400 confirmation_needed");
        api.post("/topics/trimmed/partitions", "{'count':2,'confirm':'trimmed'}");
        cluster.clients().write("trimmed", 1, List.of("d"));
        assertThat(api.send("POST", "/topics/trimmed/records/delete", "{'confirm':'trimmed','beforeOffset':'1'}")
                        .cause())
                .contains("partition");
        api.post("/topics/trimmed/records/delete", "{'confirm':'trimmed','partition':0,'beforeOffset':'2'}");
        assertThat(cluster.clients().read("trimmed", 0)).containsExactly("c");
        assertThat(cluster.clients().read("trimmed", 1)).containsExactly("d");

        api.post("/topics/trimmed/records/delete", "{'confirm':'trimmed'}");
        assertThat(cluster.clients().read("trimmed", 1)).isEmpty();
    }

    @Test
    void aThrottledPlanIsFollowedToItsEndAndLeavesNoThrottle() {
        JsonObject plan = startSlowMove("copied");
        assertThat(plan.getLong("bytesToCopy")).isGreaterThan(3_000_000);
        assertThat(plan.getDouble("estimateSeconds")).isGreaterThan(3000);
        assertThat(api.get("/topics/copied/settings?changed=true").encode()).contains("throttled.replicas");
        assertThat(api.items("/reassignments"))
                .extracting(move -> move.getString("topic"))
                .containsExactly("copied");
        assertThat(api.send("POST", "/plans/preview", "{'goal':'rebalance'}").refusal())
                .isEqualTo("409 conflict");
        var other = new DashboardClient(cluster.broker(2).dashboard());
        eventually(() -> {
            JsonObject here = api.get("/plans/run");
            assertThat(here.getLong("bytesCopied")).isPositive();
            assertThat(other.get("/plans/run").getMap())
                    .containsEntry("state", "running")
                    .containsEntry("bytesPerSecond", 1000)
                    .containsEntry("bytesCopied", here.getValue("bytesCopied"));
        });
        patch("/brokers/1/settings", "{'set':{'leader.replication.throttled.rate':'5'}}");
        eventually(() ->
                assertThat(other.get("/plans/run").getString("warning")).contains("throttle of broker 1 was changed"));
        patch("/brokers/1/settings", "{'reset':['leader.replication.throttled.rate']}");

        patch("/plans/run", "{'bytesPerSecond':1000000000}");

        eventually(() -> assertThat(api.get("/plans/run").getMap())
                .containsEntry("state", "done")
                .containsEntry("fraction", 1.0));
        assertThat(api.get("/topics/copied").getInteger("replicationFactor")).isEqualTo(2);
        assertNoThrottle("copied");
    }

    @Test
    void aCancelledPlanLeavesTheReplicasWhereTheyWere() {
        startSlowMove("kept");

        api.post("/reassignments/cancel", "{}");

        eventually(() -> assertThat(api.get("/plans/run").getString("state")).isEqualTo("cancelled"));
        eventually(() -> assertThat(api.get("/topics/kept").getInteger("replicationFactor"))
                .isEqualTo(1));
        assertNoThrottle("kept");
    }

    @Test
    void aMoveThatIsTakenBackDoesNotCountAsCopied() {
        startSlowMove("returned");

        api.post("/reassignments/cancel", "{'partitions':[{'topic':'returned','partition':0}]}");

        eventually(() -> assertThat(api.get("/plans/run").getMap())
                .containsEntry("state", "cancelled")
                .containsEntry("fraction", 0.0)
                .containsEntry("bytesCopied", 0)
                .containsEntry("movesDiverted", 1));
        assertNoThrottle("returned");
    }

    @Test
    void aCordonIsListedAndUndone() {
        patch("/cordons", "{'broker':3,'cordoned':true}");
        assertThat(objects(api.get("/cordons"), "cordons"))
                .singleElement()
                .satisfies(cordon ->
                        assertThat(cordon.getMap()).containsEntry("broker", 3).containsEntry("whole", true));
        assertThat(api.send("POST", "/topics", "{'name':'wide','replicationFactor':3}")
                        .cause())
                .contains("cordoned");

        patch("/cordons", "{'broker':3,'cordoned':false}");
        assertThat(objects(api.get("/cordons"), "cordons")).isEmpty();
        assertThat(api.send("PATCH", "/cordons", "{'broker':9,'cordoned':true}").refusal())
                .isEqualTo("404 not_found");
    }

    @Test
    void aBadPlanIsRefusedWithItsCause() {
        assertThat(api.send("POST", "/plans/preview", "{'goal':'drain','brokers':[9]}")
                        .cause())
                .contains("9");
        create(new NewTopic("fixed", Map.of(0, List.of(1))));
        assertThat(api.send(
                                "POST",
                                "/plans/run",
                                "{'moves':[{'topic':'fixed','partition':0,'from':[1],'to':[2,2],'partitionBytes':0}],'elections':[]}")
                        .refusal())
                .isEqualTo("400 bad_request");
        assertNoThrottle("fixed");
    }

    @Test
    void thePreferredLeaderIsElected() {
        create(new NewTopic("led", Map.of(0, List.of(1, 2), 1, List.of(2, 1))));

        api.post(
                "/plans/run",
                "{'moves':[{'topic':'led','partition':0,'from':[1,2],'to':[2,1],'partitionBytes':0}],'elections':[]}");
        eventually(() -> assertThat(api.get("/plans/run").getString("state")).isEqualTo("done"));

        assertThat(api.post("/elections", "{'type':'preferred','topic':'led'}").getMap())
                .containsEntry("changed", 1)
                .containsEntry("unchanged", 1);

        eventually(() -> assertThat(api.items("/partitions?topic=led"))
                .extracting(partition -> partition.getInteger("leader"))
                .containsOnly(2));
        assertThat(api.send("POST", "/elections", "{'type':'unclean','topic':'led'}")
                        .refusal())
                .isEqualTo("400 confirmation_needed");
    }

    @Test
    void aReplicaMovesToAnotherDirectory() {
        create(new NewTopic("shelved", Map.of(0, List.of(2))));
        cluster.clients().write("shelved", 0, List.of("kept"));
        String replicas = "/brokers/2/replicas?search=shelved";
        String from = api.items(replicas).get(0).getString("directory");
        String to = from.endsWith("-second") ? from.replace("-second", "") : from + "-second";

        api.post("/brokers/2/replicas/move", JsonObject.of("topic", "shelved", "partition", 0, "directory", to));

        eventually(() -> assertThat(api.items(replicas))
                .extracting(replica -> replica.getString("directory"))
                .containsExactly(to));
        assertThat(cluster.clients().read("shelved", 0)).containsExactly("kept");
        assertThat(api.send(
                                "POST",
                                "/brokers/2/replicas/move",
                                "{'topic':'shelved','partition':0,'directory':'/nowhere'}")
                        .refusal())
                .isEqualTo("404 not_found");
    }

    @Test
    void anOpenTransactionIsNamedAsWhatHoldsTheStableOffset() {
        api.post("/topics", "{'name':'held','partitions':1}");
        cluster.clients().write("held", 0, List.of("before"));
        try (KafkaProducer<String, String> producer = cluster.clients()
                .producer(Map.of("transactional.id", "<b>billing</b>", "transaction.timeout.ms", 600_000))) {
            producer.initTransactions();
            producer.beginTransaction();
            assertThat(producer.send(new ProducerRecord<>("held", "open"))).succeedsWithin(Clients.TIMEOUT);

            eventually(
                    () -> assertThat(api.items("/partitions?topic=held").get(0).getMap())
                            .containsEntry("stableOffset", "1")
                            .containsEntry("unstable", 1));
            assertThat(api.items("/transactions"))
                    .singleElement()
                    .satisfies(open -> assertThat(objects(open, "partitions"))
                            .containsExactly(JsonObject.of("topic", "held", "partition", 0)));
            assertThat(api.items("/topics/held/producers")).hasSize(2);
            assertThat(api.items("/topics/held/producers?open=true"))
                    .singleElement()
                    .satisfies(open -> assertThat(open.getMap())
                            .containsEntry("transactionalId", "<b>billing</b>")
                            .containsEntry("holdsStableOffset", true)
                            .containsEntry("transactionStartOffset", "1"));
            producer.commitTransaction();
        }
        eventually(() -> assertThat(api.items("/transactions")).isEmpty());
        assertThat(objects(api.post("/topics/held/records/read", "{}"), "records"))
                .extracting(record -> record.getBoolean("transactional"))
                .containsExactly(true, false);
    }

    /** Starts and returns a heavily throttled plan, which gives a topic of several fetches' size a second replica. */
    private static JsonObject startSlowMove(String topic) {
        create(new NewTopic(topic, Map.of(0, List.of(1))));
        cluster.clients().write(topic, 0, Collections.nCopies(40, "x".repeat(100_000)));
        JsonObject plan = api.post(
                "/plans/preview", "{'goal':'setReplicas','topic':'" + topic + "','replicas':2,'bytesPerSecond':1000}");
        JsonObject run = api.post(
                "/plans/run",
                JsonObject.of(
                        "moves",
                        plan.getValue("moves"),
                        "elections",
                        plan.getValue("elections"),
                        "bytesPerSecond",
                        1000));
        assertThat(run.getString("state")).isEqualTo("running");
        return plan;
    }

    private static void create(NewTopic topic) {
        cluster.clients().createTopic(topic);
        eventually(() -> api.get("/topics/" + topic.name()));
    }

    private static void assertNoThrottle(String topic) {
        eventually(() -> {
            for (String owner : List.of("/topics/" + topic, "/brokers/1", "/brokers/2", "/brokers/3")) {
                assertThat(api.items(owner + "/settings?changed=true&search=throttled"))
                        .isEmpty();
            }
        });
    }

    private static void patch(String path, String body) {
        api.send("PATCH", path, body).ok();
    }

    private static Map<String, Object> setting(String path, String name) {
        return api.items(path + "?search=" + name).stream()
                .filter(setting -> setting.getString("name").equals(name))
                .findAny()
                .orElseThrow()
                .getMap();
    }
}

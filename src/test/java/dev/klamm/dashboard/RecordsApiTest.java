package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.objects;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Browsing, searching, following and producing, over HTTP. */
class RecordsApiTest {
    private static final int COUNT = 600;
    private static final long FIRST_MS = System.currentTimeMillis() - 1_000_000;
    private static final List<String> CODECS = List.of("none", "gzip", "zstd");

    private static LocalCluster cluster;
    private static DashboardClient api;

    /** Record n has the key n and is the n-th in time, and lies in a partition chosen at random. Some are large. */
    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1);
        api = new DashboardClient(cluster.broker(1).dashboard());
        api.post("/topics", "{'name':'log','partitions':3}");
        var random = new Random(4);
        for (int n = 0; n < COUNT; ) {
            try (KafkaProducer<String, String> producer =
                    cluster.clients().producer(Map.of("compression.type", CODECS.get(n / 200)))) {
                do {
                    String value =
                            (n % 50 == 7 ? "Needle " : "hay ") + "x".repeat(random.nextInt(10) == 0 ? 200_000 : 10);
                    var unused =
                            producer.send(new ProducerRecord<>("log", random.nextInt(3), FIRST_MS + n, "" + n, value));
                } while (++n % 200 != 0);
            }
        }
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {37, 500})
    void everyRecordComesOnceAndInOrderInEitherDirection(int limit) {
        assertThat(keysOf("{'from':'start','limit':" + limit + "}"))
                .isEqualTo(IntStream.range(0, COUNT).boxed().toList());
        assertThat(keysOf("{'from':'end','limit':" + limit + "}"))
                .isEqualTo(
                        IntStream.range(0, COUNT).mapToObj(n -> COUNT - 1 - n).toList());
    }

    @Test
    void aReadStartsAtATimeOrAnOffset() {
        assertThat(keysOf("{'from':'time','timeMs':" + (FIRST_MS + COUNT - 3) + "}"))
                .containsExactly(597, 598, 599);
        assertThat(keysOf("{'from':'time','timeMs':" + (FIRST_MS + COUNT) + "}"))
                .isEmpty();
        assertThat(objects(
                        api.post("/topics/log/records/read", "{'from':'offset','partition':1,'offset':'5','limit':2}"),
                        "records"))
                .extracting(record -> record.getInteger("partition") + "@" + record.getString("offset"))
                .containsExactly("1@5", "1@6");
    }

    @ParameterizedTest
    @ValueSource(strings = {"start", "end"})
    void aSearchStopsAtItsBoundAndGoesOnFromThere(String from) {
        String query = "{'from':'" + from + "','search':'nEEdle','limit':5,'scanLimit':90}";
        List<JsonObject> steps = stepsOf(query);

        assertThat(steps)
                .filteredOn(step -> step.getString("state").equals("bound"))
                .hasSize(6);
        assertThat(steps.get(steps.size() - 1).getJsonObject("progress").getMap())
                .containsEntry("scannedRecords", COUNT)
                .containsEntry("remainingRecords", 0);
        assertThat(keysIn(steps)).hasSize(12).doesNotHaveDuplicates().allMatch(key -> key % 50 == 7);
        assertThat(keysOf("{'from':'" + from + "','search':'needle','searchIn':['key','headers']}"))
                .isEmpty();
    }

    @Test
    void recordsTellHowTheirTransactionEndedFromWhereverTheyAreRead() {
        api.post("/topics", "{'name':'ledger','partitions':1}");
        try (var one = cluster.clients().producer(Map.of("transactional.id", "one"));
                var other = cluster.clients().producer(Map.of("transactional.id", "other"))) {
            one.initTransactions();
            other.initTransactions();
            one.beginTransaction();
            other.beginTransaction();
            enter(one, "aborted");
            enter(other, "committed");
            enter(one, "aborted");
            one.abortTransaction();
            one.beginTransaction();
            enter(one, "committed");
            one.commitTransaction();
            other.commitTransaction();
            other.beginTransaction();
            enter(other, "pending");
            cluster.clients().write("ledger", 0, List.of("null"));

            for (String from : List.of("start", "end")) {
                await().atMost(Clients.TIMEOUT)
                        .untilAsserted(() -> assertThat(objects(
                                        api.post("/topics/ledger/records/read", JsonObject.of("from", from)),
                                        "records"))
                                .hasSize(6)
                                .allSatisfy(record -> assertThat(String.valueOf(record.getString("outcome")))
                                        .isEqualTo(record.getJsonObject("value").getString("data"))));
            }
            assertThat(api.get("/topics/ledger/records/0/2").getString("outcome"))
                    .isEqualTo("aborted");
        }
    }

    @Test
    void followingMissesNothingAfterThePageThatWasShown() {
        api.post("/topics", "{'name':'live','partitions':2}");
        cluster.clients().write("live", 0, List.of("old"));
        String cursor = api.post("/topics/live/records/read", "{}").getString("liveCursor");
        cluster.clients().write("live", 1, List.of("new"));

        JsonObject step = api.post("/topics/live/records/read", JsonObject.of("from", "live", "cursor", cursor));

        assertThat(objects(step, "records"))
                .extracting(record -> record.getJsonObject("value").getString("data"))
                .containsExactly("new");
        JsonObject idle = api.post(
                "/topics/live/records/read", JsonObject.of("from", "live", "cursor", step.getString("cursor")));
        assertThat(idle.getJsonArray("records")).isEmpty();
        assertThat(idle.getString("state")).isEqualTo("more");
        assertThat(api.send("POST", "/topics/log/records/read", JsonObject.of("cursor", cursor))
                        .refusal())
                .isEqualTo("409 conflict");
    }

    @Test
    void followingSkipsToTheLastRecordsOfEachPartitionAndCountsTheRest() {
        api.post("/topics", "{'name':'rush','partitions':2}");
        String cursor = api.post("/topics/rush/records/read", "{}").getString("liveCursor");
        cluster.clients().write("rush", 1, List.of("quiet"));
        cluster.clients()
                .write("rush", 0, IntStream.range(0, 99).mapToObj(n -> "" + n).toList());

        JsonObject step =
                api.post("/topics/rush/records/read", JsonObject.of("from", "live", "cursor", cursor, "skipToLast", 3));

        assertThat(objects(step, "records"))
                .extracting(record -> record.getJsonObject("value").getString("data"))
                .containsExactlyInAnyOrder("quiet", "96", "97", "98");
        assertThat(step.getLong("skippedRecords")).isEqualTo(96);
    }

    @Test
    void headersThatAreCutSaySoAndTheRecordItselfHasThem() {
        api.post("/topics", "{'name':'headed','partitions':1}");
        var headers =
                JsonArray.of(JsonObject.of("key", "k".repeat(500), "value", JsonObject.of("data", "v".repeat(500))));
        IntStream.range(1, 120).forEach(n -> headers.add(JsonObject.of("key", "h" + n)));
        api.post("/topics/headed/records", JsonObject.of("headers", headers));

        JsonObject listed = objects(api.post("/topics/headed/records/read", "{}"), "records")
                .get(0);
        assertThat(listed.getInteger("headerCount")).isEqualTo(120);
        assertThat(objects(listed, "headers"))
                .hasSize(100)
                .filteredOn(header -> header.getBoolean("keyTruncated"))
                .singleElement()
                .matches(header -> header.getJsonObject("value").getBoolean("truncated"));
        assertThat(objects(api.get("/topics/headed/records/0/0"), "headers"))
                .hasSize(120)
                .noneMatch(header -> header.getBoolean("keyTruncated"));
    }

    @Test
    void aDeletionCountsWhatItDeletedOrSaysWhyItCannot() {
        api.post("/topics", "{'name':'cut','partitions':2}");
        cluster.clients().write("cut", 0, List.of("a", "b", "c"));
        cluster.clients().write("cut", 1, List.of("d"));
        String path = "/topics/cut/records/delete";
        String before = "{'confirm':'cut','partition':0,'beforeOffset':'%d'}";

        assertThat(api.post(path, before.formatted(2)).getLong("deletedRecords"))
                .isEqualTo(2);
        assertThat(api.post(path, before.formatted(1)).getLong("deletedRecords"))
                .isZero();
        assertThat(api.send("POST", path, before.formatted(4)).raw().body()).contains("beyond cut-0", "from 2 to 3");
        assertThat(api.post(path, "{'confirm':'cut'}").getLong("deletedRecords"))
                .isEqualTo(2);
        assertThat(api.post(path, "{'confirm':'cut'}").getLong("deletedRecords"))
                .isZero();

        api.post("/topics", "{'name':'kept','settings':{'cleanup.policy':'compact'}}");
        assertThat(api.send("POST", "/topics/kept/records/delete", "{'confirm':'kept'}")
                        .cause())
                .contains("only compaction");
    }

    @Test
    void aWriteToAFullDiskSaysSo() {
        try (var full = LocalCluster.start(1, Map.of("log.dir.min.free.bytes", Long.toString(Long.MAX_VALUE / 2)))) {
            var itsApi = new DashboardClient(full.broker(1).dashboard());
            itsApi.post("/topics", "{'name':'full'}");

            assertThat(itsApi.send("POST", "/topics/full/records", "{}").cause())
                    .contains("disk", "is nearly full");
        }
    }

    @Test
    void aProducedRecordComesBackAsItWasWritten() {
        api.post("/topics", "{'name':'typed','partitions':5}");
        String markup = "<script>alert(\"日本語\")</script>" + "é".repeat(3000);
        JsonObject produced = api.post(
                "/topics/typed/records",
                JsonObject.of(
                        "key", JsonObject.of("data", "k"),
                        "value", JsonObject.of("data", markup),
                        "headers",
                                JsonArray.of(JsonObject.of(
                                        "key", "<i>", "value", JsonObject.of("format", "hex", "data", "00 ff")))));

        JsonObject listed = objects(
                        api.post("/topics/typed/records/read", "{'search':'<I>','searchIn':['headers']}"), "records")
                .get(0);
        assertThat(listed.getJsonObject("value").getMap())
                .containsEntry("format", "text")
                .containsEntry("truncated", true);
        assertThat(objects(listed, "headers").get(0).getJsonObject("value").getMap())
                .containsEntry("format", "hex")
                .containsEntry("data", "00ff");
        int partition = produced.getInteger("partition");
        assertThat(api.get("/topics/typed/records/" + partition + "/0")
                        .getJsonObject("value")
                        .getString("data"))
                .isEqualTo(markup);
        assertThat(api.send("GET", "/topics/typed/records/" + partition + "/1", null)
                        .refusal())
                .isEqualTo("404 not_found");
        try (KafkaProducer<String, String> producer = cluster.clients().producer()) {
            assertThat(producer.send(new ProducerRecord<>("typed", "k", "same key")))
                    .succeedsWithin(Clients.TIMEOUT)
                    .matches(sent -> sent.partition() == partition);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "{",
                "{'limit':501}",
                "{'limit':'5'}",
                "{'from':'offset'}",
                "{'from':'offset','offset':'-1'}",
                "{'from':'time'}",
                "{'from':'middle'}",
                "{'cursor':'!'}",
                "{'cursor':'e30'}",
                "{'cursor':'W10'}",
                "{'skipToLast':5}",
                "{'from':'live','skipToLast':0}",
                "{'searchIn':[null]}"
            })
    void aBadQueryIsRefused(String query) {
        assertThat(api.send("POST", "/topics/log/records/read", query).refusal())
                .isEqualTo("400 bad_request");
    }

    @Test
    void aRecordThatCannotBeWrittenIsRefused() {
        String path = "/topics/log/records";
        assertThat(api.send("POST", path, "{'value':{'format':'hex','data':'abc'}}")
                        .refusal())
                .isEqualTo("400 bad_request");
        assertThat(api.send("POST", path, "{'partition':3}").refusal()).isEqualTo("404 not_found");
        assertThat(api.send("POST", path, "{'value':{'data':'" + "x".repeat(2 << 20) + "'}}")
                        .refusal())
                .isEqualTo("413 too_large");
        assertThat(api.send("POST", path, "{'headers':[{'key':'" + "x".repeat(2 << 20) + "'}]}")
                        .refusal())
                .isEqualTo("413 too_large");
        assertThat(api.send("POST", "/topics", "{'name':'" + "x".repeat(40_000) + "'}")
                        .refusal())
                .isEqualTo("400 bad_request");
    }

    private static void enter(KafkaProducer<String, String> producer, String expectedOutcome) {
        assertThat(producer.send(new ProducerRecord<>("ledger", expectedOutcome)))
                .succeedsWithin(Clients.TIMEOUT);
    }

    private static List<Integer> keysOf(String query) {
        return keysIn(stepsOf(query));
    }

    private static List<Integer> keysIn(List<JsonObject> steps) {
        return steps.stream()
                .flatMap(step -> objects(step, "records").stream())
                .map(record -> Integer.valueOf(record.getJsonObject("key").getString("data")))
                .toList();
    }

    private static List<JsonObject> stepsOf(String query) {
        var next = new JsonObject(query.replace('\'', '"'));
        List<JsonObject> steps = new ArrayList<>();
        do {
            steps.add(api.post("/topics/log/records/read", next));
            next.put("cursor", steps.get(steps.size() - 1).getString("cursor"));
            assertThat(steps).hasSizeLessThan(COUNT);
        } while (next.getString("cursor") != null);
        return steps;
    }
}

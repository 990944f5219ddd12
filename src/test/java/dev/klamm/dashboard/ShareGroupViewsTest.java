package dev.klamm.dashboard;

import static dev.klamm.dashboard.DashboardClient.eventually;
import static dev.klamm.dashboard.DashboardClient.objects;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.cli.tool.InProcessCommands;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The API and the commands, on share groups and Streams groups. */
class ShareGroupViewsTest {
    private static final String FIRST_SEGMENT = "__consumer_offsets-0/00000000000000000000.log";

    private static LocalCluster cluster;
    private static DashboardClient api;
    private static CommandRunner shell;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(
                1,
                Map.of(
                        "offsets.topic.num.partitions", "1",
                        "group.share.record.lock.duration.ms", "60000",
                        "group.streams.initial.rebalance.delay.ms", "0"));
        api = new DashboardClient(cluster.broker(1).dashboard());
        shell = new CommandRunner(cluster.bootstrapServers());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void consumeTakesTheExistingRecordsAndNoMoreThanItPrints() {
        List<String> values =
                IntStream.range(0, 150).mapToObj(Integer::toString).toList();
        cluster.clients().createTopic("many", 1, 1);
        cluster.clients().write("many", 0, values);

        assertThat(shell.ok("consume many --share takers -n 102").lines()).isEqualTo(values.subList(0, 102));
        assertThat(shell.ok("consume many --share takers -n 2").lines()).containsExactly("102", "103");

        assertThat(shell.object("groups describe takers").getMap())
                .containsEntry("waiting", 46)
                .containsEntry("inFlight", 0)
                .containsEntry("redelivered", 0);
        assertThat(shell.ok("dump --records " + cluster.plan().logDir(1).resolve(FIRST_SEGMENT)))
                .contains("shareGroup", "shareTopics", "shareMember", "shareAssignment", "shareStateEpoch");
    }

    @Test
    void consumeAcceptsNothingThatAClosedPipeDidNotTake() {
        cluster.clients().createTopic("piped", 1, 1);
        cluster.clients().write("piped", 0, List.of("a", "b", "c", "d"));

        InProcessCommands.runIntoPipe(cluster.bootstrapServers(), 1, "consume piped --share pipers");

        assertThat(shell.object("groups describe pipers").getMap()).containsEntry("lag", 3);
    }

    @Test
    void optionsThatCannotApplyAreRefusedWithTheFix() {
        cluster.clients().createTopic("plain", 1, 1);
        shell.ok("groups reset-offsets readers --topic plain --to end --yes");

        assertThat(shell.fails(2, "consume plain --share g -g h")).contains("Choose one");
        assertThat(shell.fails(2, "consume plain --share g -p 0")).contains("Leave out --partition");
        assertThat(shell.fails(2, "consume plain --share g -e")).contains("--max-records");
        assertThat(shell.fails(2, "consume plain --share g --read-committed")).contains("share.isolation.level");
        assertThat(shell.fails(2, "consume plain --share readers")).contains("not a share group");
        assertThat(shell.fails(2, "groups reset-offsets readers --share --to end"))
                .contains("not a share group");
    }

    @Test
    void aQueueIsShownResetAndDeleted() {
        long writtenMs = System.currentTimeMillis() - 3_600_000;
        cluster.clients().createTopic("jobs", 1, 1);
        try (var producer = cluster.clients().producer()) {
            for (int i = 0; i < 5; i++) {
                var record = new ProducerRecord<String, String>("jobs", 0, writtenMs, null, "job");
                assertThat(producer.send(record)).succeedsWithin(Clients.TIMEOUT);
            }
        }
        shell.ok("topics create dlq.jobs --config errors.deadletterqueue.group.enable=true");
        shell.ok("groups reset-offsets workers --share --topic jobs --to start --yes");
        api.send("PATCH", "/group/settings?id=workers", "{'set':{'errors.deadletterqueue.topic.name':'dlq.jobs'}}")
                .ok();
        eventually(() -> assertThat(api.items("/group/settings?id=workers&type=share&changed=true"))
                .anySatisfy(setting -> assertThat(setting.getMap())
                        .containsEntry("value", "dlq.jobs")
                        .containsEntry("source", "group")));

        try (var worker = worker()) {
            worker.acknowledge(next(worker), AcknowledgeType.ACCEPT);
            worker.acknowledge(next(worker), AcknowledgeType.REJECT);
            worker.acknowledge(next(worker), AcknowledgeType.RELEASE);
            next(worker);

            Map<String, Object> figures =
                    Map.of("lag", 3, "waiting", 2, "inFlight", 1, "redelivered", 1, "deadLettered", 1);
            eventually(() ->
                    assertThat(shell.object("groups describe workers").getMap()).containsAllEntriesOf(figures));
            assertThat(shell.object("groups describe workers").getLong("oldestAgeSeconds"))
                    .isBetween(3600L, 4000L);
            eventually(() -> assertThat(api.items("/groups?topic=jobs")
                            .get(0)
                            .getJsonObject("share")
                            .getMap())
                    .containsAllEntriesOf(figures)
                    .containsEntry("oldestMs", writtenMs));
            assertThat(objects(api.items("/group/members?id=workers").get(0), "assignment"))
                    .hasSize(1);
            assertThat(shell.fails(1, "groups reset-offsets workers --to end --yes"))
                    .contains("1 member");
            assertThat(api.send("POST", "/group/reset?id=workers", resetTo(4)).refusal())
                    .isEqualTo("409 conflict");
        }

        api.post("/group/reset?id=workers", resetTo(4));
        eventually(() -> assertThat(
                        api.items("/group/partitions?id=workers").get(0).getMap())
                .containsEntry("committedOffset", "4")
                .containsEntry("lag", 1));
        assertThat(shell.ok("groups reset-offsets workers --to end --yes")).containsPattern("jobs +0 +4 +5");
        assertThat(shell.fails(2, "groups delete-offsets workers --topic jobs -p 0 --yes"))
                .contains("as a whole");
        shell.ok("groups delete-offsets workers --topic jobs --yes");
        assertThat(shell.object("groups describe workers").getMap()).containsEntry("waiting", null);
        shell.ok("groups delete workers --yes");
        shell.fails(4, "groups describe workers");
    }

    @Test
    void aStreamsGroupIsShownResetAndDeleted() {
        heartbeat(0);
        assertThat(shell.object("groups describe app").getMap())
                .containsEntry("type", "Streams")
                .containsEntry("state", "NotReady");
        assertThat(api.get("/group?id=app").getMap())
                .containsEntry("type", "streams")
                .containsEntry("state", "NotReady");

        cluster.clients().createTopic("input", 2, 1);
        cluster.clients().write("input", 0, List.of("a"));
        eventually(() -> {
            heartbeat(0);
            assertThat(objects(shell.object("groups describe app"), "offsets"))
                    .extracting(row -> row.getString("member"))
                    .containsExactly("ann", "ann");
        });
        assertThat(api.items("/group/partitions?id=app"))
                .extracting(row -> row.getString("memberId"))
                .containsExactly("ann", "ann");

        heartbeat(-1);
        shell.ok("groups reset-offsets app --topic input --to start --yes");
        assertThat(shell.object("groups describe app").getMap())
                .containsEntry("type", "Streams")
                .containsEntry("lag", 1);
        assertThat(shell.ok("dump --records " + cluster.plan().logDir(1).resolve(FIRST_SEGMENT)))
                .contains("streamsGroup", "streamsTopology", "streamsMember", "streamsAssignment");
        shell.ok("groups delete-offsets app --topic input -p 1 --yes");
        shell.ok("groups delete app --yes");
        shell.fails(4, "groups describe app");
    }

    private static JsonObject resetTo(long offset) {
        return JsonObject.of(
                "confirm",
                "workers",
                "changes",
                List.of(JsonObject.of("topic", "jobs", "partition", 0, "offset", "" + offset)));
    }

    private static KafkaShareConsumer<String, String> worker() {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", cluster.bootstrapServers(),
                "group.id", "workers",
                "share.acknowledgement.mode", "explicit",
                "share.acquire.mode", "record_limit",
                "max.poll.records", 1);
        var worker = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        worker.subscribe(List.of("jobs"));
        return worker;
    }

    private static ConsumerRecord<String, String> next(KafkaShareConsumer<String, String> worker) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        while (records.isEmpty()) {
            worker.poll(Duration.ofMillis(100)).forEach(records::add);
        }
        return records.get(0);
    }

    private static void heartbeat(int epoch) {
        var request = new StreamsGroupHeartbeatRequestData()
                .setGroupId("app")
                .setMemberId("ann")
                .setMemberEpoch(epoch);
        if (epoch == 0) {
            var subtopology = new Subtopology().setSubtopologyId("0").setSourceTopics(List.of("input"));
            request.setRebalanceTimeoutMs(60_000)
                    .setProcessId("process")
                    .setTopology(new Topology().setSubtopologies(List.of(subtopology)))
                    .setActiveTasks(List.of())
                    .setStandbyTasks(List.of())
                    .setWarmupTasks(List.of());
        }
        shell.run("groups describe app"); // Finds the coordinator, which creates its topic.
        try (var client = new WireClient(cluster.broker(1).listeners().get(0).port())) {
            eventually(() -> assertThat(
                            client.send(Apis.STREAMS_GROUP_HEARTBEAT, request).errorCode())
                    .isZero());
        }
    }
}

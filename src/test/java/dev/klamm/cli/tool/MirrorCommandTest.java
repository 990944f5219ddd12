package dev.klamm.cli.tool;

import static dev.klamm.testing.AclCluster.done;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.AuditLines;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.WireClient;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Mirrors between a cluster of one broker and one of three. Each test has topics and mirrors of its own. */
@Tag("faults")
class MirrorCommandTest {
    @TempDir
    private static Path secrets;

    private static LocalCluster east;
    private static LocalCluster west;
    private static CommandRunner onEast;
    private static CommandRunner onWest;

    @BeforeAll
    static void start() {
        Map<String, String> small =
                Map.of("offsets.topic.num.partitions", "1", "transaction.state.log.num.partitions", "1");
        Map<String, String> ofEast = new HashMap<>(small);
        ofEast.put("log.retention.ms", "987654321");
        east = LocalCluster.start(1, ofEast);
        Map<String, String> ofWest = new HashMap<>(small);
        ofWest.put("max.partitions", "40");
        ofWest.put("mirror.secrets.dir", secrets.toString());
        west = LocalCluster.start(3, ofWest);
        onEast = new CommandRunner(east.bootstrapServers());
        onWest = new CommandRunner(west.bootstrapServers());
    }

    @AfterAll
    static void stop() {
        west.close();
        east.close();
    }

    @Test
    void badInputIsRefusedWithItsCauseAndCreatesNothing(@TempDir Path folder) throws IOException {
        String from = " --from " + east.bootstrapServers();
        Path secret = Files.writeString(folder.resolve("client.properties"), """
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=PLAIN
                sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="u" password="s3cret";
                """);

        assertThat(onWest.fails(2, "mirror create bad/../x" + from)).contains("no name for a mirror");
        assertThat(onWest.fails(2, "mirror create bad --from nowhere")).contains("HOST:PORT");
        assertThat(onWest.fails(2, "mirror create bad --topics (" + from)).contains("pattern of topics");
        assertThat(onWest.fails(2, "mirror create bad --from " + west.bootstrapServers()))
                .contains("this cluster itself");
        assertThat(onWest.fails(2, "mirror create bad --from-config " + secret + from))
                .contains("in the clear")
                .doesNotContain("s3cret");
        assertThat(onWest.fails(3, "mirror create bad --from 127.0.0.1:" + Ports.free()))
                .contains("cannot be asked");
        Write restoration = registerAsEarlierRelease(east);
        CommandRunner.Result withEarlierRelease = onEast.run("mirror create bad --from " + west.bootstrapServers());
        write(east, restoration);
        assertThat(withEarlierRelease.err()).contains("Broker 1 runs a release that has no mirrors");
        onWest.ok("mirror create bad --dry-run" + from);
        for (String command : List.of("status", "pause", "resume", "promote", "alter --topics x", "delete --yes")) {
            onWest.fails(4, "mirror " + command + " bad");
        }
        assertThat(onWest.fails(1, "topics create bad --config mirror.name=bad"))
                .contains("read-only");
    }

    @Test
    void topicsPartitionsAndSettingsFollowAndOnlyTheMirrorChangesThem() throws Exception {
        for (String topic : List.of("f-gone", "f-kept", "f-taken", "f-early")) {
            onEast.ok("topics create " + topic);
            onEast.ok("produce " + topic + " a b");
        }
        onEast.ok("topics create f-wide --partitions 41");
        onWest.ok("topics create f-taken");
        String create = "mirror create follow --topics f-.* --from " + east.bootstrapServers();

        assertThat(onWest.ok(create))
                .containsPattern("f-taken +refuse .* exists here")
                .containsPattern("f-wide +refuse .*max.partitions")
                .containsPattern("f-kept +copy");
        assertThat(onWest.ok(create)).contains("Mirror follow exists.");
        onWest.fails(1, create + " --acls");
        awaitRecords(west, "f-gone", "a", "b");
        awaitRecords(west, "f-early", "a", "b");
        assertThat(onWest.ok("mirror create rival --dry-run --topics f-gone --from " + east.bootstrapServers()))
                .contains("belongs to mirror follow");
        onEast.ok("topics delete f-gone --yes");
        onWest.ok("mirror promote follow --topic f-early --force");
        onWest.ok("topics delete f-early --yes");

        awaitRecords(west, "f-kept", "a", "b");
        assertThat(onWest.ok("topics describe f-kept")).contains("987654321");
        assertThat(onWest.fails(1, "topics add-partitions f-kept --total 5")).contains("klamm mirror promote follow");
        onWest.fails(1, "configs set --topic f-kept mirror.state=promoted");
        onWest.fails(1, "configs unset --topic f-kept mirror.name");
        onWest.fails(1, "configs set --topic f-kept retention.ms=1");
        onWest.ok("configs set --topic f-kept flush.ms=60000");
        try (Admin admin = west.clients().admin()) {
            var topic = new ConfigResource(ConfigResource.Type.TOPIC, "f-kept");
            ConfigEntry state = done(admin.describeConfigs(List.of(topic))
                            .values()
                            .get(topic))
                    .get("mirror.state");
            assertThat(state.isReadOnly()).isTrue();
        }
        assertThat(replaceSettingsOf("f-kept")).isZero();
        onEast.ok("topics add-partitions f-kept --total 2");
        onEast.ok("configs set --topic f-kept max.message.bytes=424242");
        eventually(() -> {
            assertThat(onWest.ok("topics describe f-kept"))
                    .contains("424242", "987654321", "copying")
                    .doesNotContain("flush.ms");
            assertThat(onWest.ok("mirror status follow")).containsPattern("f-kept +copying +2 +0 ");
        });
        onWest.ok("topics delete f-kept --yes");
        eventually(() -> assertThat(onWest.ok("topics list")).contains("f-kept"));
        awaitRecords(west, "f-kept", "a", "b");

        eventually(() -> assertThat(onWest.ok("mirror status follow"))
                .containsPattern("f-gone +stopped")
                .contains(
                        "f-gone: The topic was deleted at the source.",
                        "f-taken: A topic of that name exists here.",
                        "max.partitions"));
        assertThat(onWest.ok("topics list")).doesNotContain("f-early");
        assertThat(onWest.fails(1, "mirror promote follow")).contains("stopped");
        onWest.ok("mirror throttle follow 1MiB");
        onWest.ok("mirror pause follow");
        assertThat(onWest.ok("mirror status follow")).contains("paused", "1.0 MiB");
        onWest.fails(2, "mirror delete follow");
        onWest.ok("mirror delete follow --yes");
        onWest.ok("produce f-gone c");
        awaitRecords(west, "f-gone", "a", "b", "c");
        assertThat(onWest.ok("mirror list --json")).doesNotContain("follow");
        try (ZooKeeperProbe zooKeeper = ZooKeeperProbe.of(west.broker(1))) {
            eventually(() -> assertThat(zooKeeper.children(ZnodePaths.MIRRORS)).doesNotContain("follow"));
        }
    }

    @Test
    void alteredPatternsApplyAtOnceAndEndNoCopy() {
        for (String topic : List.of("a-old", "a-dropped", "a-taken", "a-new")) {
            onEast.ok("topics create " + topic);
            onEast.ok("produce " + topic + " a");
        }
        onWest.ok("topics create a-taken");
        var partition = new TopicPartition("a-old", 0);
        onWest.ok(
                "mirror create altered --topics a-(old|dropped|taken) --groups none --from " + east.bootstrapServers());
        awaitRecords(west, "a-old", "a");
        awaitRecords(west, "a-dropped", "a");
        eventually(() -> assertThat(onWest.ok("mirror status altered")).contains("klamm mirror alter"));

        assertThat(onWest.fails(2, "mirror alter altered")).contains("nothing to change");
        assertThat(onWest.fails(2, "mirror alter altered --groups (")).contains("pattern of groups");
        onWest.fails(3, "mirror alter altered --topics .* --from 127.0.0.1:" + Ports.free());
        assertThat(onWest.object("mirror status altered").getMap())
                .containsEntry("topicPattern", "a-(old|dropped|taken)")
                .containsEntry("source", List.of(east.bootstrapServers()));
        CommandRunner.Result altered = onWest.run("mirror alter altered --topics a-new --groups a-group");

        assertThat(altered.out()).containsPattern("a-new +copy");
        assertThat(altered.err()).contains("a-dropped, a-old: It no longer matches, and stays mirrored.");
        onWest.ok("topics delete a-dropped --yes");
        awaitRecords(west, "a-new", "a");
        onEast.ok("produce a-old b");
        onEast.ok("configs set --topic a-old max.message.bytes=434343");
        try (var there = east.clients().consumer(Map.of("group.id", "a-group"));
                Admin here = west.clients().admin()) {
            there.commitSync(Map.of(partition, new OffsetAndMetadata(2)));
            eventually(() -> assertThat(
                            done(here.listConsumerGroupOffsets("a-group").partitionsToOffsetAndMetadata()))
                    .containsEntry(partition, new OffsetAndMetadata(2)));
        }
        eventually(() -> assertThat(onWest.ok("topics describe a-old")).contains("434343"));
        eventually(() -> assertThat(onWest.ok("mirror status altered")).doesNotContain("a-taken", "a-dropped"));
        onWest.ok("mirror promote altered --force");
        assertThat(onWest.fails(1, "mirror alter altered --topics .*")).contains("is promoted");
    }

    @Test
    void aPlannedPromotionWaitsForAQuietSourceAndOutlastsTheController() {
        onEast.ok("topics create planned");
        var partition = new TopicPartition("planned", 0);
        onWest.ok("mirror create planned --topics planned --from " + east.bootstrapServers());
        try (var producer = east.clients().producer(Map.of("transactional.id", "planned"))) {
            producer.initTransactions();
            producer.beginTransaction();
            assertThat(producer.send(new ProducerRecord<>("planned", "a"))).succeedsWithin(Clients.TIMEOUT);
            eventually(() -> assertThat(onWest.fails(1, "mirror promote planned --wait 300ms"))
                    .contains("open transaction"));
            producer.commitTransaction();
        }
        try (var consumer = east.clients().consumer(Map.of("group.id", "billing"))) {
            consumer.commitSync(Map.of(partition, new OffsetAndMetadata(2)));
        }

        var promotion = CompletableFuture.supplyAsync(
                () -> onWest.object("mirror promote planned"), task -> new Thread(task).start());
        west.restart(west.broker(1).metadata().controllerId());

        assertThat(promotion).succeedsWithin(Clients.TIMEOUT);
        assertThat(promotion.join().getJsonArray("partitions").getJsonObject(0).getMap())
                .containsEntry("copiedOffset", 2)
                .containsEntry("missingRecords", 0);
        onWest.ok("produce planned b");
        awaitRecords(west, "planned", "a", "b");
        try (Admin admin = west.clients().admin()) {
            assertThat(done(admin.listConsumerGroupOffsets("billing").partitionsToOffsetAndMetadata())
                            .get(partition)
                            .offset())
                    .isEqualTo(2);
        }
        assertThat(onWest.fails(1, "mirror resume planned")).contains("is promoted");
    }

    @Test
    void aPromotionThatHasBegunIsFinishedByTheNextController() {
        onEast.ok("topics create begun");
        onEast.ok("produce begun a");
        onWest.ok("mirror create begun --topics begun --from " + east.bootstrapServers());
        awaitRecords(west, "begun", "a");
        eventually(
                () -> assertThat(onWest.ok("topics describe begun --json")).containsPattern("\"isr\":\\[\\d,\\d,\\d]"));
        onWest.ok("configs set --topic begun min.insync.replicas=3");
        int controller = west.broker(1).metadata().controllerId();
        int other = controller % 3 + 1;
        west.stopBroker(other);

        onWest.fails(1, "mirror promote begun --force --wait 0s");
        west.stopBroker(controller);
        west.startAll();

        eventually(() -> assertThat(onWest.ok("mirror status begun")).containsPattern("begun +promoted"));
    }

    @Test
    void aTopicFailsOverAndBackTwiceAndOnlyWhatWasNeverCopiedIsSetAside() {
        onEast.ok("topics create swap");
        onEast.ok("produce swap 0");
        onWest.ok("mirror create swap-0 --topics swap --from " + east.bootstrapServers());
        List<String> expected = new ArrayList<>(List.of("0"));
        for (int turn = 0; turn < 4; turn++) {
            LocalCluster taking = turn % 2 == 0 ? west : east;
            LocalCluster failing = turn % 2 == 0 ? east : west;
            var onTaking = new CommandRunner(taking.bootstrapServers());
            var onFailing = new CommandRunner(failing.bootstrapServers());
            String mirror = "swap-" + turn;
            String back = "mirror create swap-" + (turn + 1) + " --topics swap --from " + taking.bootstrapServers();
            eventually(() -> assertThat(onTaking.ok("mirror status " + mirror)).containsPattern("swap +copying"));
            awaitRecords(taking, "swap", expected.toArray(String[]::new));
            assertThat(onFailing.ok(back + " --dry-run")).contains("mirrors it from this cluster");

            onTaking.ok("mirror promote --force " + mirror);
            onFailing.ok("produce swap lost lost");
            expected.add("after-" + turn);
            onTaking.ok("produce swap after-" + turn);

            assertThat(onFailing.fails(2, back))
                    .contains("Set aside 2 records", "compacted partition that has some may be set aside whole");
            onFailing.ok(back + " --yes");
        }
        awaitRecords(west, "swap", expected.toArray(String[]::new));
        assertThatThrownBy(() -> west.clients().write("swap", 0, List.of("refused")))
                .hasMessageContaining("swap-4");
    }

    @Test
    void theWayBackCopiesNothingUntilNoGroupCanSkipARecord() {
        var partition = new TopicPartition("back", 0);
        onEast.ok("topics create back");
        onEast.ok("produce back shared");
        onWest.ok("mirror create forth --topics back --from " + east.bootstrapServers());
        awaitRecords(west, "back", "shared");
        onWest.ok("mirror promote forth --force");
        onEast.ok("produce back lost lost");
        onWest.ok("produce back a b c");

        try (var producer = east.clients().producer(Map.of("transactional.id", "back"));
                var consumer = east.clients().consumer(Map.of("group.id", "only-east"))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(partition, new OffsetAndMetadata(3)), consumer.groupMetadata());
            onEast.ok("mirror create back --yes --topics back --from " + west.bootstrapServers());
            eventually(() -> assertThat(onEast.ok("mirror status back")).contains("may still have offsets"));
            assertThat(onEast.ok("mirror status back")).containsPattern("back +rewinding");
            onEast.ok("mirror pause back");
            producer.commitTransaction();

            eventually(() -> assertThat(onEast.ok("mirror status back")).containsPattern("back +copying"));
            assertThat(consumer.committed(Set.of(partition)))
                    .extractingByKey(partition)
                    .returns(1L, OffsetAndMetadata::offset);
        }
    }

    @Test
    void aLeaderThatFindsItsSourceTruncatedStopsTheTopicAndKeepsItsRecords() {
        try (LocalCluster source = LocalCluster.start(1)) {
            var onSource = new CommandRunner(source.bootstrapServers());
            onSource.ok("topics create cut");
            onSource.ok("produce cut a b");
            onEast.ok("mirror create cut --from " + source.bootstrapServers());
            awaitRecords(east, "cut", "a", "b");

            source.stopBroker(1);
            LocalCluster.delete(Path.of(source.plan().settings(1).get("log.dirs"), "cut-0"));
            source.startAll();

            eventually(() -> assertThat(onEast.ok("mirror status cut"))
                    .containsPattern("cut +stopped")
                    .contains("cut: Partition 0: ", "the copy ends at 2", "Nothing was deleted here."));
            assertThat(onEast.fails(1, "mirror promote cut")).contains("stopped");
            onEast.ok("mirror promote cut --force");
            onEast.ok("produce cut c");
            awaitRecords(east, "cut", "a", "b", "c");
        }
    }

    @Test
    void aClusterMustBeFinalizedAndUpgradedAndHasAtMostFiftyMirrors() {
        String options = " --topics later --from " + east.bootstrapServers();
        try (LocalCluster fresh = LocalCluster.start(1)) {
            var klamm = new CommandRunner(fresh.bootstrapServers());
            write(fresh, Write.delete(ZnodePaths.FINALIZED, Write.ANY_VERSION));
            fresh.restart(1);
            assertThat(klamm.fails(1, "mirror create first" + options)).contains("klamm finalize");

            write(fresh, Write.create(ZnodePaths.FINALIZED), Write.create(ZnodePaths.topic("far"), placedOn(7)));
            eventually(() ->
                    assertThat(klamm.fails(1, "mirror create first" + options)).contains("The brokers [7] are down"));
            write(fresh, Write.set(ZnodePaths.topic("far"), placedOn(1), Write.ANY_VERSION));
            klamm.ok("mirror create first" + options);

            for (int more = 1; more < 50; more++) {
                klamm.ok("mirror create more-" + more + " --topics none --from " + east.bootstrapServers());
            }
            assertThat(klamm.fails(1, "mirror create last" + options)).contains("may have 50 mirrors");

            registerAsEarlierRelease(fresh);
            onEast.ok("topics create later");
            eventually(() -> assertThat(klamm.ok("mirror status first"))
                    .contains("later: It cannot be created here. Broker 1 runs a release that has no mirrors"));
            assertThat(klamm.ok("topics list")).doesNotContain("later");
        }
    }

    @Test
    void aclsApplyToTheOperatorHereAndToTheMirrorAtItsSource(@TempDir Path root) throws IOException {
        onEast.ok("topics create r-open");
        onEast.ok("topics create r-secret");
        try (var guarded = new AclCluster(1, Map.of());
                var audit = new AuditLines()) {
            var klamm = new CommandRunner(guarded.cluster().bootstrapServers());
            String asAlice = " --command-config " + guarded.loginFile(root, "alice");
            String create = "mirror create rights --topics r-.* --from " + east.bootstrapServers() + asAlice;
            guarded.createTopics("r-secret");
            klamm.fails(5, "mirror list" + asAlice);
            guarded.allow("alice", CLUSTER, "kafka-cluster", DESCRIBE);
            guarded.allow("alice", TOPIC, "r-open", DESCRIBE);
            assertThat(klamm.fails(5, create)).contains("ALTER on the cluster");
            klamm.fails(5, "mirror alter rights --groups none" + asAlice);
            guarded.allow("alice", CLUSTER, "kafka-cluster", ALTER);

            assertThat(klamm.ok(create)).contains("r-open").doesNotContain("r-secret");
            eventually(() -> assertThat(klamm.ok("mirror status rights" + asAlice))
                    .contains("r-open", "may not describe")
                    .doesNotContain("r-secret"));
            klamm.ok("mirror alter rights --groups none" + asAlice);
            klamm.ok("mirror promote rights --force" + asAlice);

            assertThat(audit.all())
                    .filteredOn(line -> line.startsWith("change") && line.contains("Mirror:"))
                    .allMatch(line -> line.contains("User:alice"))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("Mirror:rights:create"),
                            line -> assertThat(line).contains("Mirror:rights:alter:groups=none"),
                            line -> assertThat(line).contains("Mirror:rights:force", "unknown"),
                            line -> assertThat(line).contains("Mirror:rights:force", "done"));

            String back = "mirror create limited --topics limited --from 127.0.0.1:" + guarded.openPort(1);
            guarded.createTopics("limited");
            guarded.allow(AclCluster.ANONYMOUS, TOPIC, "limited", READ);
            assertThat(onWest.ok(back + " --dry-run")).containsPattern("limited +refuse .*DescribeConfigs");
            guarded.allow(AclCluster.ANONYMOUS, TOPIC, "limited", DESCRIBE_CONFIGS);
            onWest.ok(back);
            eventually(() -> assertThat(onWest.ok("mirror status limited")).containsPattern("limited +copying"));
            guarded.removeAcls();
            eventually(() -> assertThat(onWest.ok("mirror status limited"))
                    .contains("no longer lets the mirror describe it")
                    .containsPattern("limited +copying"));

            assertThat(onWest.fails(1, "mirror alter limited --from " + east.bootstrapServers()))
                    .contains("Give addresses of the same cluster");
            Path asRoot = guarded.loginFile(root, "root");
            Files.writeString(secrets.resolve("root"), "root-password");
            Path byReference = Files.writeString(
                    root.resolve("source.properties"),
                    Files.readString(asRoot).replace("root-password", "${directory:.:root}"));
            String move = "mirror alter limited --from " + guarded.cluster().bootstrapServers() + " --from-config ";
            assertThat(onWest.fails(2, move + asRoot)).contains("in the clear");
            onWest.ok(move + byReference);
            klamm.ok("produce limited a --command-config " + asRoot);
            awaitRecords(west, "limited", "a");
            eventually(() -> assertThat(onWest.ok("mirror status limited")).doesNotContain("Problem"));
            onWest.ok("mirror delete limited --yes");
        }
    }

    /** Changes the registration of broker 1, and gives the write that undoes that. */
    private static Write registerAsEarlierRelease(LocalCluster cluster) {
        try (ZooKeeperProbe zooKeeper = ZooKeeperProbe.of(cluster.broker(1))) {
            String path = ZnodePaths.broker(1);
            Znode registration = zooKeeper.get(path).orElseThrow();
            zooKeeper.write(Write.set(
                    path, registration.text().replace(",\"mirrors\":true", "").getBytes(UTF_8), Write.ANY_VERSION));
            return Write.set(path, registration.data(), Write.ANY_VERSION);
        }
    }

    private static void write(LocalCluster cluster, Write... writes) {
        try (ZooKeeperProbe zooKeeper = ZooKeeperProbe.of(cluster.broker(1))) {
            zooKeeper.write(writes);
        }
    }

    private static byte[] placedOn(int broker) {
        return ("{\"version\":1,\"partitions\":{\"0\":[" + broker + "]}}").getBytes(UTF_8);
    }

    /** Sends AlterConfigs with no setting, which kafka-clients no longer can, and gives the error code. */
    private static short replaceSettingsOf(String topic) throws IOException {
        var request = new AlterConfigsRequestData();
        request.resources()
                .add(new AlterConfigsRequestData.AlterConfigsResource()
                        .setResourceType(ConfigResource.Type.TOPIC.id())
                        .setResourceName(topic));
        try (var client =
                new WireClient(Integer.parseInt(west.bootstrapServers().replaceAll(".*:", "")))) {
            return client.send(Apis.ALTER_CONFIGS, request).responses().get(0).errorCode();
        }
    }

    private static void awaitRecords(LocalCluster cluster, String topic, String... values) {
        var klamm = new CommandRunner(cluster.bootstrapServers());
        eventually(() -> assertThat(klamm.ok("consume -e " + topic).lines()).containsExactly(values));
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Clients.TIMEOUT).pollDelay(Duration.ZERO).untilAsserted(assertion);
    }
}

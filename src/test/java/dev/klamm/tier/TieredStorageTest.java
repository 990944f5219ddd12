package dev.klamm.tier;

import static dev.klamm.tier.TieredTopicFixture.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfigValidator;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeProducersOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two brokers with a directory as the store. Broker 1 runs ZooKeeper, so faults are applied to broker 2. */
class TieredStorageTest {
    private static final int SEGMENT_BYTES = 40_000;

    @TempDir
    static Path root;

    private static Path store;
    private static LocalCluster cluster;
    private static Admin admin;

    @BeforeAll
    static void start() throws IOException {
        store = Files.createDirectory(root.resolve("store"));
        cluster = LocalCluster.start(
                2, TieredTopicFixture.brokerSettings(store.toUri().toString()));
        admin = cluster.clients().admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void bothTiersAreReadAndSearched() throws Exception {
        TieredTopicFixture topic = topic("searched", 1);
        long nowMs = System.currentTimeMillis();
        try (var producer = cluster.clients().producer()) {
            for (int i = 0; i < 200; i++) {
                topic.written.add(i + "x".repeat(1000));
                long timestampMs = i == 70 ? nowMs : nowMs - 1000 + i;
                var unused =
                        producer.send(new ProducerRecord<>("searched", 0, timestampMs, null, topic.written.get(i)));
            }
        }
        topic.awaitLocalStartPast(100);

        assertThat(topic.read()).isEqualTo(topic.written);
        assertThat(topic.offset(OffsetSpec.earliest())).isZero();
        assertThat(topic.offset(OffsetSpec.latestTiered())).isBetween(100L, 198L);
        assertThat(topic.offset(OffsetSpec.forTimestamp(nowMs - 1000 + 50))).isEqualTo(50);
        assertThat(topic.offset(OffsetSpec.maxTimestamp())).isEqualTo(70);
        eventually(() -> new JsonObject(get("/api/v1/topics/searched")).getLong("remoteBytes") > 100_000);
        assertThat(get("/metrics"))
                .contains(Pattern.compile("klamm_tier_\\w+")
                        .matcher(Files.readString(Path.of("docs/metrics.md")))
                        .results()
                        .map(MatchResult::group)
                        .toList());

        admin.deleteRecords(Map.of(topic.partition, RecordsToDelete.beforeOffset(75)))
                .all()
                .get();
        assertThat(topic.read()).isEqualTo(topic.written.subList(75, 200));
        assertThat(topic.offset(OffsetSpec.forTimestamp(0))).isEqualTo(75);
        assertThat(topic.offset(OffsetSpec.maxTimestamp())).isEqualTo(199);
        eventually(() -> firstOffsetIn(folderOf(topic)) > 0);

        set(topic, "retention.bytes", "1");
        eventually(() -> objects(folderOf(topic), ".log").isEmpty());
        assertThat(topic.offset(OffsetSpec.earliest())).isGreaterThan(100);
    }

    @Test
    void retentionByTimeTakesOnlyTheRemoteSegmentsThatAreOldEnough() throws Exception {
        TieredTopicFixture topic = topic("aging", 1);
        long oldMs = System.currentTimeMillis() - Duration.ofHours(2).toMillis();
        try (var producer = cluster.clients().producer()) {
            for (int i = 0; i < 2; i++) {
                producer.send(new ProducerRecord<>("aging", 0, oldMs, null, "o".repeat(SEGMENT_BYTES - 1000)))
                        .get();
            }
        }
        topic.write(100, 1000);
        topic.awaitLocalStartPast(2);
        assertThat(topic.offset(OffsetSpec.earliest())).isZero();

        set(topic, "retention.ms", Long.toString(Duration.ofHours(1).toMillis()));

        eventually(() -> firstOffsetIn(folderOf(topic)) == 2);
        assertThat(topic.read()).isEqualTo(topic.written);
    }

    @Test
    void aRecordStampedInMicrosecondsIsRefusedOrElseExpiresFromBothTiers() throws Exception {
        TieredTopicFixture topic = topic("micros", 1);
        var record = new ProducerRecord<>("micros", 0, System.currentTimeMillis() * 1000, "k", "v");
        try (var producer = cluster.clients().producer()) {
            assertThatThrownBy(() -> producer.send(record).get()).hasCauseInstanceOf(InvalidTimestampException.class);
            set(topic, "message.timestamp.after.max.ms", Long.toString(Long.MAX_VALUE));
            eventually(() -> producer.send(record).get().hasOffset());
        }
        topic.write(100, 1000);
        topic.awaitLocalStartPast(0);
        assertThat(topic.offset(OffsetSpec.maxTimestamp())).isZero();

        set(topic, "retention.ms", "1");

        eventually(() -> topic.offset(OffsetSpec.earliest()) == 101);
    }

    @Test
    void abortedRecordsStayHiddenThoughTheirMarkerLiesInALaterSegment() throws Exception {
        TieredTopicFixture topic = topic("aborted", 1);
        topic.write(5, 1000);
        try (var producer = cluster.clients().producer(Map.of("transactional.id", "aborter"))) {
            producer.initTransactions();
            producer.beginTransaction();
            for (int i = 0; i < 100; i++) {
                var unused = producer.send(new ProducerRecord<>("aborted", "y".repeat(1000)));
            }
            producer.flush();
            assertThat(topic.offset(OffsetSpec.latestTiered())).isEqualTo(-1);
            producer.abortTransaction();
        }
        topic.write(100, 1000);
        topic.awaitLocalStartPast(106);

        assertThat(topic.readCommitted()).isEqualTo(topic.written);
    }

    @Test
    void theDashboardWaitsForRecordsThatAreYetToBeDownloaded() throws Exception {
        TieredTopicFixture topic = topic("browsed", 1);
        topic.write(100, 1000);
        topic.awaitLocalStartPast(0);

        var record = new JsonObject(get("/api/v1/topics/browsed/records/0/0"));

        assertThat(record.getJsonObject("value").getString("data")).isEqualTo(topic.written.get(0));
    }

    @Test
    void whileTheStoreIsDownWritesGoOnAndNothingIsDeleted() throws Exception {
        TieredTopicFixture topic = topic("outage", 1);
        topic.write(100, 1000);
        topic.awaitLocalStartPast(0);
        Files.move(store, root.resolve("away"));
        try {
            topic.write(200, 1000);
            double failures = metric("klamm_tier_write_errors_total");
            eventually(() -> metric("klamm_tier_write_errors_total") > failures + 2);
            eventually(() -> metric("klamm_tier_backlog_bytes{topic=\"outage\"}") > 150_000);
            eventually(() -> new JsonObject(get("/api/v1/topics/outage")).getLong("backlogBytes") > 150_000);
            assertThat(topic.offset(OffsetSpec.earliestLocal())).isLessThanOrEqualTo(100);
        } finally {
            Files.move(root.resolve("away"), store);
        }
        topic.awaitLocalStartPast(200);
        assertThat(topic.read()).isEqualTo(topic.written);
    }

    @Test
    void aStoreThatHangsDelaysNoLocalPartitionOfTheSameFetch() throws Exception {
        TieredTopicFixture topic = topic("hanging", 1);
        topic.write(100, 1000);
        topic.awaitLocalStartPast(0);
        cluster.clients().createTopic(new NewTopic("near", Map.of(0, List.of(1))));
        cluster.clients().write("near", 0, List.of("near"));
        // Opening a pipe blocks until it has a writer.
        Path first = objects(folderOf(topic), ".log").get(0);
        Path aside = Files.move(first, root.resolve("aside"));
        ChildProcess.run(root, Map.of(), List.of("mkfifo", first.toString()));

        List<String> read = new ArrayList<>();
        try (var consumer = cluster.clients().consumer(Map.of())) {
            consumer.assign(List.of(topic.partition, new TopicPartition("near", 0)));
            Callable<Integer> poll = () -> {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> read.add(record.value()));
                return read.size();
            };
            eventually(() -> poll.call() == 1);
            cluster.clients().write("near", 0, List.of("later"));
            eventually(() -> poll.call() == 2);
            assertThat(read).containsExactly("near", "later");

            Path pipe = Files.move(first, root.resolve("pipe"));
            Files.move(aside, first);
            FileChannel.open(pipe, StandardOpenOption.READ, StandardOpenOption.WRITE)
                    .close();
            eventually(() -> poll.call() == 102);
        }
        assertThat(read.subList(2, 102)).isEqualTo(topic.written);
    }

    @Test
    void aDamagedObjectGivesAnErrorEvenWhereNoBatchChecksumReaches() throws Exception {
        TieredTopicFixture topic = topic("damaged", 1);
        topic.write(100, 1000);
        topic.awaitLocalStartPast(0);
        Path first = objects(folderOf(topic), ".log").get(0);
        byte[] bytes = Files.readAllBytes(first);
        bytes[7]++; // The base offset.
        Files.write(first, bytes);

        assertThatThrownBy(topic::read).hasMessageContaining("corrupt");
    }

    @Test
    void aWipedFollowerCopiesOnlyTheTailAndALeaderWithNoDiskKeepsTheRemoteRecords() throws Exception {
        TieredTopicFixture shared = topic("shared", 2, 1);
        TieredTopicFixture lone = topic("lone", 2);
        shared.write(100, 1000);
        shared.write(100, 1000);
        lone.write(200, 1000);
        shared.awaitLocalStartPast(100);
        lone.awaitLocalStartPast(100);
        Path folder = folderOf(shared);
        cluster.stopBroker(2);
        Path leftover = Files.createFile(folder.resolve(new ObjectName(999, 1, 1).key("", ObjectName.LOG)));
        Path ofLaterLeader = Files.createFile(folder.resolve(new ObjectName(999, 999, 1).key("", ObjectName.LOG)));
        shared.write(100, 1000);
        shared.awaitLocalStartPast(200);
        LocalCluster.delete(cluster.plan().logDir(2));
        cluster.startBroker(2);
        shared.awaitInSync(2);

        assertThat(firstOffsetIn(cluster.plan().logDir(2).resolve("shared-0"))).isGreaterThan(200);
        assertThat(producersOn(shared, 2)).hasSize(3).isEqualTo(producersOn(shared, 1));
        admin.electLeaders(ElectionType.PREFERRED, Set.of(shared.partition))
                .partitions()
                .get();
        eventually(() -> shared.describe().partitions().get(0).leader().id() == 2);
        shared.write(100, 1000);
        shared.awaitLocalStartPast(300);
        assertThat(shared.read()).isEqualTo(shared.written);
        eventually(() -> !Files.exists(leftover));
        assertThat(ofLaterLeader).exists();

        int tiered = (int) lone.offset(OffsetSpec.latestTiered()) + 1;
        lone.written.subList(tiered, 200).clear();
        lone.write(10, 1000);
        assertThat(lone.read()).hasSizeGreaterThan(110).isEqualTo(lone.written);
    }

    @Test
    void aBrokerWithoutTheStoreKeepsTieredReplicasOfflineAndLosesNothing() throws Exception {
        TieredTopicFixture topic = topic("unreachable", 2);
        topic.write(100, 1000);
        topic.awaitLocalStartPast(0);
        Map<String, String> settings = cluster.plan().settings(2);
        settings.put("remote.log.storage.system.enable", "false");
        try {
            cluster.restart(2);
            eventually(() -> cluster.broker(1).metadata().broker(2) != null
                    && cluster.broker(1)
                            .metadata()
                            .partition("unreachable", 0)
                            .offlineReplicas()
                            .contains(2));
        } finally {
            settings.put("remote.log.storage.system.enable", "true");
            cluster.restart(2);
        }
        assertThat(topic.read()).isEqualTo(topic.written);
    }

    @Test
    void onlyThePresentLeaderInItsPresentTermWritesTheHead() throws Exception {
        TieredTopicFixture topic = topic("fenced", 1);
        topic.write(1, 10);
        Uuid id = topic.describe().topicId();
        try (var probe = ZooKeeperProbe.of(cluster.broker(1))) {
            for (int[] writer : new int[][] {{2, 0, 1}, {1, 7, 1}, {1, 0, 0}}) {
                assertThatThrownBy(() -> probe.call(
                                zooKeeper -> new RemoteLogHeadStore(zooKeeper, writer[0], topic.partition, id)
                                        .change(writer[1], writer[2], head -> head.startingAt(1))))
                        .hasStackTraceContaining("NotLeaderOrFollower");
            }
            assertThat(RemoteLogHead.parse(probe.get("/klamm/tier/" + id + "/0").orElseThrow())
                            .extent()
                            .startOffset())
                    .isZero();
        }
    }

    @Test
    void aTopicThatIsCreatedAnewStartsEmptyAndTheOldObjectsGo() throws Exception {
        TieredTopicFixture old = topic("again", 1);
        old.write(100, 1000);
        old.awaitLocalStartPast(0);
        Path folder = folderOf(old);
        admin.deleteTopics(List.of("again")).all().get();
        TieredTopicFixture fresh = topic("again", 1);
        fresh.write(100, 900);
        fresh.awaitLocalStartPast(0);

        eventually(() -> !Files.exists(folder.getParent()));
        assertThat(fresh.read()).isEqualTo(fresh.written);
    }

    @Test
    void aFailureToDeleteTheObjectsOfADeletedTopicIsCountedAndTriedAgain() throws Exception {
        Uuid id = Uuid.randomUuid();
        try (var probe = ZooKeeperProbe.of(cluster.broker(1))) {
            probe.call(zooKeeper -> ClusterBootstrap.createPath(zooKeeper, ZnodePaths.TIER));
            Path notAFolder = Files.createFile(store.resolve(id.toString()));
            probe.write(Write.create(ZnodePaths.TIER + "/" + id, "gone".getBytes(UTF_8)));
            double failures = metric("klamm_tier_write_errors_total");
            probe.call(zooKeeper -> RemoteLogHeadStore.markTopicDeleted(zooKeeper, id));

            eventually(() -> metric("klamm_tier_write_errors_total") > failures + 2);
            Files.delete(notAFolder);
            eventually(() -> probe.get(ZnodePaths.TIER + "/" + id).isEmpty());
        }
    }

    @Test
    void theObjectsOfATopicThatZooKeeperDoesNotKnowStayUntilItIsMarkedDeleted() throws Exception {
        Uuid unmarked = Uuid.randomUuid();
        try (var probe = ZooKeeperProbe.of(cluster.broker(1))) {
            topic("makes-the-root", 1).write(1, 10);
            Path kept = plantUnknownTopic(probe, unmarked);
            // Two rounds of deletion, so that a whole sweep has seen the first topic.
            for (int round = 0; round < 2; round++) {
                Uuid marked = Uuid.randomUuid();
                Path gone = plantUnknownTopic(probe, marked);
                probe.call(zooKeeper -> RemoteLogHeadStore.markTopicDeleted(zooKeeper, marked));
                eventually(() -> probe.get(ZnodePaths.TIER + "/" + marked).isEmpty());
                assertThat(gone).doesNotExist();
            }
            assertThat(kept).exists();
        }
    }

    @Test
    void aHeadFromBeforeTheFirstUploadDoesNotTakeTheUploadsForLeftovers() throws Exception {
        TieredTopicFixture topic = topic("restored", 1);
        topic.write(1, 10);
        Uuid id = topic.describe().topicId();
        String path = ZnodePaths.TIER + "/" + id + "/0";
        try (var probe = ZooKeeperProbe.of(cluster.broker(1))) {
            RemoteLogHead early = RemoteLogHead.parse(probe.get(path).orElseThrow());
            assertThat(early.manifest()).isNull();
            topic.write(100, 1000);
            topic.awaitLocalStartPast(0);

            // The leader may still be uploading, and then replaces the early head before the claim can read it.
            RemoteLogHead claimed;
            do {
                probe.write(Write.set(path, early.toBytes(), Write.ANY_VERSION));
                claimed =
                        probe.call(zooKeeper -> new RemoteLogHeadStore(zooKeeper, 1, topic.partition, id).claim(0, 40));
            } while (claimed.manifest() != null);

            assertThat(claimed.folder()).isNotEqualTo(early.folder());
            assertThat(firstOffsetIn(store.resolve(early.folder()))).isZero();
        }
    }

    @Test
    void aHeadWhoseManifestWasReplacedDoesNotTakeLaterUploadsForLeftovers() throws Exception {
        TieredTopicFixture topic = topic("rewound", 1);
        topic.write(100, 1000);
        topic.awaitLocalStartPast(0);
        String path = ZnodePaths.TIER + "/" + topic.describe().topicId() + "/0";
        try (var probe = ZooKeeperProbe.of(cluster.broker(1))) {
            RemoteLogHead early = RemoteLogHead.parse(probe.get(path).orElseThrow());
            topic.write(200, 1000);
            topic.awaitLocalStartPast(200);
            List<Path> uploaded = objects(folderOf(topic), ".log");
            double errors = metric("klamm_tier_write_errors_total");

            // The other term makes the leader take over anew, as after a lost session. It still has the manifest
            // cached.
            probe.write(Write.set(path, early.inNextTerm().toBytes(), Write.ANY_VERSION));
            topic.write(100, 1000);
            eventually(() -> metric("klamm_tier_write_errors_total") >= errors + 5
                    || !uploaded.stream().allMatch(Files::exists));

            assertThat(objects(folderOf(topic), ".log")).containsAll(uploaded);
        } finally {
            admin.deleteTopics(List.of("rewound")).all().get();
        }
    }

    @Test
    void uploadsRaiseTheMetadataCounterSoThatAnOlderHeadIsNoticed() throws Exception {
        TieredTopicFixture topic = topic("counted", 1);
        try (var probe = ZooKeeperProbe.of(cluster.broker(1))) {
            Callable<Long> counter =
                    () -> CounterZnode.parse(probe.get(ZnodePaths.counter(1))).value();
            // The topic's creation and its first producer may account for one round.
            for (int round = 0; round < 3; round++) {
                long before = counter.call();
                topic.write(100, 1000);
                topic.awaitLocalStartPast(round * 100L);
                eventually(() -> counter.call() > before);
            }
        }
    }

    private static Path plantUnknownTopic(ZooKeeperProbe probe, Uuid id) throws IOException {
        Path object = Files.createFile(
                Files.createDirectories(store.resolve(id + "/0-0")).resolve("segment"));
        String path = ZnodePaths.TIER + "/" + id;
        probe.write(Write.create(path, "unknown".getBytes(UTF_8)), Write.create(path + "/0"));
        return object;
    }

    @Test
    void tieringCanBeTurnedOnLaterButNotOffNorJoinedWithCompaction() throws Exception {
        TieredTopicFixture topic = topic("rules", 1);
        assertThatThrownBy(() -> set(topic, "remote.storage.enable", "false")).hasMessageContaining("turned off");
        assertThatThrownBy(() -> set(topic, "cleanup.policy", "compact")).hasMessageContaining("compacted");
        assertThatThrownBy(() -> set(topic, "retention.bytes", "0")).hasMessageContaining("keeps more");

        cluster.clients()
                .createTopic(new NewTopic("later", 1, (short) 2)
                        .configs(Map.of("segment.bytes", "40000", "local.retention.ms", "1")));
        List<String> values = Collections.nCopies(100, "z".repeat(1000));
        cluster.clients().write("later", 0, values);
        set("later", "remote.storage.enable", "true");
        for (int id : cluster.plan().ids()) {
            eventually(() -> firstOffsetIn(cluster.plan().logDir(id).resolve("later-0")) == 100);
        }
        assertThat(cluster.clients().read("later", 0)).isEqualTo(values);
    }

    @Test
    void settingsThatCannotWorkAreRefused() {
        Map<String, String> tiered = Map.of("remote.storage.enable", "true");
        BrokerConfig absent = BrokerConfig.of(
                TieredTopicFixture.brokerSettings(root.resolve("absent").toUri().toString()));
        assertThatThrownBy(() -> ObjectStores.open(absent, 1)).hasMessageContaining("absent does not exist");
        assertThatThrownBy(() -> ObjectStores.open(BrokerConfig.of(TieredTopicFixture.brokerSettings("bucket")), 1))
                .hasMessageContaining("is not valid");
        assertThatThrownBy(() -> TopicConfigValidator.checkTiering(absent, false, Map.of(), tiered))
                .hasMessageContaining("finalize");
        assertThatThrownBy(() -> TopicConfigValidator.checkTiering(BrokerConfig.of(Map.of()), true, Map.of(), tiered))
                .hasMessageContaining("no remote storage");
    }

    private static TieredTopicFixture topic(String name, Integer... replicas) {
        return new TieredTopicFixture(cluster.clients(), admin, name, List.of(replicas), SEGMENT_BYTES);
    }

    private static void set(TieredTopicFixture topic, String key, String value) throws Exception {
        set(topic.partition.topic(), key, value);
    }

    private static void set(String topic, String key, String value) throws Exception {
        var change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
                .all()
                .get();
    }

    private static Set<ProducerState> producersOn(TieredTopicFixture topic, int brokerId) throws Exception {
        var options = new DescribeProducersOptions().brokerId(brokerId);
        return Set.copyOf(admin.describeProducers(List.of(topic.partition), options)
                .partitionResult(topic.partition)
                .get()
                .activeProducers());
    }

    private static Path folderOf(TieredTopicFixture topic) throws Exception {
        return objects(store.resolve(topic.describe().topicId().toString()), "").get(0);
    }

    private static long firstOffsetIn(Path folder) throws IOException {
        return Long.parseLong(
                objects(folder, ".log").get(0).getFileName().toString().substring(0, 20));
    }

    private static List<Path> objects(Path folder, String suffix) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .sorted()
                    .toList();
        }
    }

    private static double metric(String series) throws Exception {
        return get("/metrics")
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .sum();
    }

    private static String get(String path) throws Exception {
        try (InputStream body =
                cluster.broker(1).dashboard().resolve(path).toURL().openStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}

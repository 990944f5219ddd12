package dev.klamm.repair;

import static dev.klamm.repair.RepairFixture.baseOf;
import static dev.klamm.repair.RepairFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.log.dir.StrayFolder;
import dev.klamm.log.io.FileOps;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.Batches;
import dev.klamm.record.DecodedRecord;
import dev.klamm.testing.FileFault;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage in the logs of three running brokers. No background scrub runs, unless a test turns it on. */
class RepairTest {
    private static final Random RANDOM = new Random(1);
    /** Inside the value of a segment's first record. */
    private static final int IN_FIRST_RECORD = 1500;
    /** The byte of a segment's first base offset that counts 65,536. */
    private static final int IN_FIRST_OFFSET = 5;

    @TempDir
    static Path root;

    private static RepairFixture fixture;

    @BeforeAll
    static void start() throws IOException {
        fixture = new RepairFixture(
                root,
                Map.of(
                        "log.scrub.interval.ms", "0",
                        "remote.log.storage.system.enable", "true",
                        "remote.log.storage.uri",
                                Files.createDirectory(root.resolve("store"))
                                        .toUri()
                                        .toString(),
                        "remote.log.manager.task.interval.ms", "100"));
    }

    @AfterAll
    static void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {IN_FIRST_RECORD, IN_FIRST_OFFSET})
    void aConsumerPassesAFlippedBitWhileTheLeaderHandsOverAndIsRepaired(int position) throws Exception {
        String topic = "flipped" + position;
        fixture.createTopic(topic, List.of(1, 2, 3));
        List<String> written = fixture.write(topic, 40);
        byte[] whole = fixture.bytes(1, topic);
        FileFault.FLIP.apply(fixture.segments(1, topic).get(1), position, RANDOM);

        assertThat(fixture.clients.read(topic, 0)).isEqualTo(written);

        eventually(() -> assertThat(fixture.bytes(1, topic)).isEqualTo(whole));
        eventually(() -> assertThat(eventsAbout(topic)).contains("logDamaged on 1", "logRepaired on 1"));
        assertThat(fixture.state(topic).isr()).hasSize(3);
    }

    @Test
    void aLeaderThatCannotBeRepairedYetHandsOverToAnIntactReplica() throws Exception {
        fixture.createTopic("handed", List.of(1, 2, 3));
        List<String> written = fixture.write("handed", 40);
        Path segment = fixture.segments(1, "handed").get(1);
        // The repair cannot write its copy while a folder with a file in it has that name.
        Path obstacle = FileOps.withSuffix(segment, SegmentNames.CLEANED);
        Files.createDirectories(obstacle.resolve("file"));
        FileFault.FLIP.apply(segment, IN_FIRST_RECORD, RANDOM);

        assertThat(fixture.clients.read("handed", 0)).isEqualTo(written);

        assertThat(fixture.state("handed")).satisfies(roles -> {
            assertThat(roles.leader()).isEqualTo(2);
            assertThat(roles.isr()).hasSize(3);
        });
        fixture.commands().run("cluster elect-leaders --topic handed");
        assertThat(fixture.state("handed").leader()).isEqualTo(2);

        LocalCluster.delete(obstacle);
        fixture.commands().ok("cluster scrub --topic handed");
        eventually(() -> {
            fixture.commands().run("cluster elect-leaders --topic handed");
            assertThat(fixture.state("handed").leader()).isEqualTo(1);
        });
    }

    @Test
    void replicasThatAreEachDamagedElsewhereInOneSegmentRepairEachOther() throws Exception {
        fixture.createTopic("everywhere", List.of(1, 2, 3));
        fixture.write("everywhere", 40);
        byte[] whole = fixture.bytes(1, "everywhere");
        FileFault.ZERO.apply(fixture.segments(1, "everywhere").get(1), 0, RANDOM);
        FileFault.GARBLE.apply(fixture.segments(2, "everywhere").get(1), 8192, RANDOM);
        FileFault.CUT.apply(fixture.segments(3, "everywhere").get(1), 17_000, RANDOM);

        JsonObject report = fixture.commands().object("cluster scrub --topic everywhere");

        assertThat(report.getBoolean("whole")).isTrue();
        for (int broker = 1; broker <= 3; broker++) {
            assertThat(fixture.bytes(broker, "everywhere")).isEqualTo(whole);
        }
    }

    @Test
    void aNewFollowerCopiesNoHoleWhereSeveralSegmentsWereMissing() throws Exception {
        fixture.createTopic("holed", List.of(2, 1));
        fixture.write("holed", 60);
        byte[] whole = fixture.bytes(2, "holed");
        List<Path> segments = fixture.segments(2, "holed");
        fixture.cluster.stopBroker(2);
        for (Path segment : segments.subList(1, 4)) {
            Files.delete(segment);
            SegmentNames.deleteIndexes(segment.getParent(), baseOf(segment), "");
        }
        fixture.cluster.startAll();

        reassign("holed", List.of(2, 3));

        eventually(() -> assertThat(List.of(fixture.bytes(2, "holed"), fixture.bytes(3, "holed")))
                .containsExactly(whole, whole));
        assertThat(fixture.segments(2, "holed")).hasSameSizeAs(segments);
    }

    @Test
    void aFollowerThatIsSentABadBatchHasTheLeaderRepairIt() throws Exception {
        fixture.createTopic("sent", List.of(1, 2), "segment.bytes=1000000");
        fixture.write("sent", 600);
        byte[] whole = fixture.bytes(1, "sent");
        // With its time unchanged and its pages cached, the leader sends the segment unchecked.
        Path segment = fixture.segments(1, "sent").get(0);
        FileTime written = Files.getLastModifiedTime(segment);
        FileFault.FLIP.apply(segment, IN_FIRST_OFFSET, RANDOM);
        Files.setLastModifiedTime(segment, written);

        reassign("sent", List.of(1, 2, 3));

        fixture.awaitInSync("sent", 1, 2, 3);
        assertThat(fixture.bytes(3, "sent")).isEqualTo(whole);
        eventually(() -> assertThat(fixture.bytes(1, "sent")).isEqualTo(whole));
    }

    @Test
    void aFollowerWhoseDamagedTailTheLeaderNeverHadIsTruncatedAndRejoins() throws Exception {
        fixture.createTopic("tail", List.of(3, 2), "min.insync.replicas=1", "unclean.leader.election.enable=true");
        List<String> written = new ArrayList<>(fixture.write("tail", 3));
        fixture.cluster.stopBroker(2);
        fixture.write("tail", 3);
        Path segment = fixture.segments(3, "tail").get(0);
        fixture.cluster.stopBroker(3);
        // The hole begins in a batch that both have, and ends in one that only this replica has.
        FileFault.ZERO.apply(segment, 5000, RANDOM);
        fixture.cluster.startBroker(2);
        written.addAll(fixture.write("tail", 1));

        fixture.cluster.startAll();

        fixture.awaitInSync("tail", 2, 3);
        assertThat(fixture.clients.read("tail", 0)).isEqualTo(written);
        eventually(() -> assertThat(fixture.bytes(3, "tail")).isEqualTo(fixture.bytes(2, "tail")));
    }

    @Test
    void anAbortedTransactionStaysAbortedWhenItsMarkerIsGivenUp() throws Exception {
        fixture.createTopic("marker", List.of(1));
        Path segment = fixture.folder(1, "marker").resolve("00000000000000000000.log");
        try (var producer = fixture.clients.producer(Map.of("transactional.id", "marker"))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("marker", "k", "aborted")).get();
            long markerPosition = Files.size(segment);
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("marker", "k", "committed")).get();
            producer.commitTransaction();
            eventually(() -> assertThat(fixture.readCommitted("marker")).containsExactly("2:k=committed"));
            FileFault.FLIP.apply(segment, (int) markerPosition + Batches.HEADER_BYTES, RANDOM);
        }

        fixture.commands().ok("cluster scrub --topic marker --accept-loss --yes");

        assertThat(fixture.readCommitted("marker")).containsExactly("2:k=committed");
    }

    @Test
    void aLoneReplicaIsRepairedFromTheRemoteTier() throws Exception {
        fixture.createTopic("tiered", List.of(1), "remote.storage.enable=true");
        List<String> written = fixture.write("tiered", 40);
        byte[] whole = fixture.bytes(1, "tiered");
        var partition = new TopicPartition("tiered", 0);
        eventually(() -> assertThat(fixture.admin
                        .listOffsets(Map.of(partition, OffsetSpec.latestTiered()))
                        .partitionResult(partition)
                        .get()
                        .offset())
                .isGreaterThan(20));
        Files.delete(fixture.segments(1, "tiered").get(1));

        assertThat(fixture.commands().ok("cluster scrub --topic tiered")).contains("Copied from the remote tier.");

        assertThat(fixture.bytes(1, "tiered")).isEqualTo(whole);
        assertThat(fixture.clients.read("tiered", 0)).isEqualTo(written);
    }

    @Test
    void withNoIntactCopyNothingIsCutUntilAnOperatorAcceptsTheLoss() throws Exception {
        fixture.createTopic("lost", List.of(1, 2));
        List<String> written = new ArrayList<>(fixture.write("lost", 40));
        long lostOffset = baseOf(fixture.segments(1, "lost").get(1));
        for (int broker : List.of(1, 2)) {
            FileFault.FLIP.apply(fixture.segments(broker, "lost").get(1), IN_FIRST_RECORD, RANDOM);
        }
        byte[] damaged = fixture.bytes(1, "lost");

        CommandRunner.Result scrub = fixture.commands().run("cluster scrub --topic lost");

        assertThat(scrub.status()).isOne();
        assertThat(scrub.out()).contains("No replica has an intact copy of the offset " + lostOffset + ".");
        assertThat(fixture.bytes(1, "lost")).isEqualTo(damaged);
        eventually(() -> assertThat(fixture.get(3, "/api/v1/cluster"))
                .contains("The log of lost-0 on broker 2 is damaged. It lacks the offset " + lostOffset
                        + ". No replica"));
        assertThat(fixture.get(1, "/metrics")).contains("klamm_log_damaged_replicas 1");
        assertThatThrownBy(() -> fixture.clients.read("lost", 0)).isInstanceOf(KafkaException.class);
        written.add("after the damage");
        fixture.clients.write("lost", 0, List.of("after the damage"));

        fixture.cluster.stopBroker(2);
        assertThat(fixture.commands()
                        .run("cluster scrub --topic lost --accept-loss --yes")
                        .out())
                .contains("Broker 2 cannot be asked");
        fixture.cluster.startAll();
        fixture.commands().fails(2, "cluster scrub --topic lost --accept-loss");
        assertThat(fixture.commands().ok("cluster scrub --topic lost --accept-loss --yes"))
                .contains("given up");

        written.remove((int) lostOffset);
        assertThat(fixture.clients.read("lost", 0)).isEqualTo(written);
        assertThat(StrayFolder.listIn(fixture.cluster.plan().logDir(1)))
                .anyMatch(stray -> stray.path().getFileName().toString().startsWith("lost-0"));
    }

    @Test
    void theBackgroundScrubFindsDamageThatNobodyReadsAndGoesOnWhereItStopped() throws Exception {
        byte[] whole = null;
        for (String topic : List.of("unread", "zzz")) {
            fixture.createTopic(topic, List.of(1, 3));
            fixture.write(topic, 30);
            whole = fixture.bytes(3, topic);
        }
        fixture.cluster.stopBroker(3);
        for (String topic : List.of("unread", "zzz")) {
            FileFault.FLIP.apply(fixture.segments(3, topic).get(0), IN_FIRST_RECORD, RANDOM);
        }
        // A pass that has come as far as zzz-0. It began in the future, so that no next one is due.
        Path place = fixture.cluster.plan().logDir(3).resolve(BackgroundScrub.FILE);
        Files.writeString(place, "0\n1\n" + (System.currentTimeMillis() + 1000) + " 0 zzz-0 0\n");
        fixture.cluster.startAll();
        byte[] wholeLast = whole;

        fixture.commands().ok("configs set --broker 3 log.scrub.interval.ms=3000");

        eventually(() -> assertThat(fixture.bytes(3, "zzz")).isEqualTo(wholeLast));
        assertThat(fixture.bytes(3, "unread")).isNotEqualTo(fixture.bytes(1, "unread"));
        eventually(() -> assertThat(fixture.bytes(3, "unread")).isEqualTo(fixture.bytes(1, "unread")));
        assertThat(fixture.get(3, "/metrics")).contains("klamm_scrub_last_pass_timestamp_seconds{");
        fixture.commands().ok("configs set --broker 3 log.scrub.interval.ms=0");
    }

    @Test
    void aReplicaThatMissedATombstoneCopiesItsLogAnew() throws Exception {
        createCompacted("away");
        send("away", "deleted", "value");
        fixture.write("away", 12);
        fixture.cluster.stopBroker(3);
        send("away", "deleted", null);
        awaitPurged("away", 1);

        fixture.cluster.startAll();
        fixture.awaitInSync("away", 1, 2, 3);

        assertThat(keys(3, "away")).isNotEmpty().doesNotContain("deleted");
        assertThat(StrayFolder.listIn(fixture.cluster.plan().logDir(3)))
                .noneMatch(stray -> stray.path().getFileName().toString().startsWith("away-0"));
    }

    @Test
    void aDamagedReplicaThatHasCompactedLessThanTheOthersCopiesItsLogAnew() throws Exception {
        fixture.cluster.plan().settings(3).put("log.cleaner.enable", "false");
        fixture.cluster.restart(3);
        createCompacted("behind");
        send("behind", "deleted", "value");
        fixture.write("behind", 12);
        send("behind", "deleted", null);
        awaitPurged("behind", 1);
        awaitPurged("behind", 2);
        // A patch from the others would replace the tombstone with nothing, and leave the value before it.
        Files.delete(fixture.segments(3, "behind").get(1));

        fixture.commands().run("cluster scrub --topic behind");

        eventually(() -> assertThat(keys(3, "behind")).isNotEmpty().doesNotContain("deleted"));
        fixture.awaitInSync("behind", 1, 2, 3);
        fixture.commands().ok("cluster scrub --topic behind");
    }

    /** As broker 2 has them. Events that are close in time are merged, so a message may not name the topic. */
    private static Stream<String> eventsAbout(String topic) throws IOException {
        return new JsonObject(fixture.get(2, "/api/v1/events"))
                .getJsonArray("items").stream()
                        .map(JsonObject.class::cast)
                        .filter(event -> event.getJsonArray("partitions").stream()
                                .anyMatch(JsonObject.of("topic", topic, "partition", 0)::equals))
                        .map(event -> event.getString("kind") + " on " + event.getInteger("brokerId"));
    }

    private static void createCompacted(String topic) {
        fixture.createTopic(
                topic,
                List.of(1, 2, 3),
                "cleanup.policy=compact",
                "delete.retention.ms=0",
                "min.cleanable.dirty.ratio=0");
    }

    private static void send(String topic, String key, String value) throws Exception {
        try (var producer = fixture.clients.producer(Map.of("enable.idempotence", "false"))) {
            producer.send(new ProducerRecord<>(topic, key, value)).get();
        }
    }

    private static void awaitPurged(String topic, int broker) {
        fixture.write(topic, 12);
        eventually(() -> assertThat(keys(broker, topic)).doesNotContain("deleted"));
    }

    private static List<String> keys(int broker, String topic) throws IOException {
        return DecodedRecord.batchesIn(ByteBuffer.wrap(fixture.bytes(broker, topic))).stream()
                .flatMap(batch -> DecodedRecord.in(batch).stream())
                .map(DecodedRecord::key)
                .toList();
    }

    private static void reassign(String topic, List<Integer> replicas) throws Exception {
        fixture.admin
                .alterPartitionReassignments(
                        Map.of(new TopicPartition(topic, 0), Optional.of(new NewPartitionReassignment(replicas))))
                .all()
                .get();
    }
}

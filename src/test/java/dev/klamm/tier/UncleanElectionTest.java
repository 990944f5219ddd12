package dev.klamm.tier;

import static dev.klamm.tier.TieredTopicFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.log.files.EpochEnd;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two brokers are down in turn. Uploaded records stay, the rest comes from the new leader, and no replica keeps a
 * record of the diverged history.
 */
class UncleanElectionTest {
    /** A batch for each record, so that two histories can diverge at any offset. Three batches fill a segment. */
    private static final int VALUE_BYTES = 10_000;

    /** Records that an unclean election will lose differ from the others in their size. */
    private static final int LOSING_BYTES = VALUE_BYTES + 10;

    private static final int SEGMENT_BYTES = 35_000;

    @TempDir
    Path root;

    private Path store;
    private EmbeddedZooKeeper zooKeeper;
    private LocalCluster cluster;
    private Admin admin;
    private TieredTopicFixture topic;

    @BeforeEach
    void start() throws IOException {
        store = Files.createDirectory(root.resolve("store"));
        zooKeeper = EmbeddedZooKeeper.startStandalone(root.resolve("zookeeper"), 0);
        Map<String, String> settings =
                TieredTopicFixture.brokerSettings(store.toUri().toString());
        settings.put("zookeeper.connect", zooKeeper.connectString());
        settings.put("unclean.leader.election.enable", "true");
        cluster = LocalCluster.start(2, settings);
        var clients = new Clients(cluster.bootstrapServers(), Map.of("reconnect.backoff.max.ms", "50"));
        admin = clients.admin();
        topic = new TieredTopicFixture(clients, admin, "unclean", List.of(1, 2), SEGMENT_BYTES);
        topic.write(2, VALUE_BYTES);
    }

    @AfterEach
    void stop() {
        admin.close();
        cluster.close();
        zooKeeper.close();
    }

    @Test
    void aLeaderThatIsBehindGoesOnWhereTheRemoteTierEnds() throws Exception {
        cluster.stopBroker(2);
        topic.write(9, VALUE_BYTES);
        topic.awaitLocalStartPast(8);
        replace(1, 2);

        keepOnly(9);
        assertThat(topic.read()).isEqualTo(topic.written);
        topic.write(7, VALUE_BYTES + 1);
        topic.awaitLocalStartPast(14);
        assertBothServeWhatWasWritten(2, 1);
    }

    @Test
    void aDivergedLeaderResumesAtTheRemoteTierThoughItsLogIsLonger() throws Exception {
        divergeOnBroker1();
        replace(2, 1);

        keepOnly(9);
        assertThat(topic.read()).isEqualTo(topic.written);
        topic.write(7, VALUE_BYTES + 1);
        topic.awaitLocalStartPast(14);
        assertBothServeWhatWasWritten(1, 2);
    }

    @ParameterizedTest(name = "the leader has forgotten its old epochs: {0}")
    @ValueSource(booleans = {false, true})
    void aFollowerThatHasDivergedKeepsNothingOfItsOwn(boolean forgets) throws Exception {
        divergeOnBroker1();
        if (forgets) {
            cluster.stopBroker(2);
            Files.delete(cluster.plan().logDir(2).resolve("unclean-0/leader-epoch-checkpoint"));
            cluster.startBroker(2);
            awaitLeader(2);
        }

        assertBothServeWhatWasWritten(2, 1);
    }

    @Test
    void aConsumerThatHadReadLostRecordsIsToldWhereTheyBeginByALeaderThatResumed() throws Exception {
        int firstEpoch = topic.epoch(OffsetSpec.earliest());
        int losingEpoch = divergeOnBroker1();
        replace(2, 1);
        eventually(() -> topic.offset(OffsetSpec.latest()) == 9);

        try (var consumer = cluster.clients().consumer(Map.of("auto.offset.reset", "none"))) {
            consumer.assign(List.of(topic.partition));
            consumer.seek(topic.partition, new OffsetAndMetadata(5, Optional.of(losingEpoch), ""));
            assertThatThrownBy(() -> consumer.poll(Clients.TIMEOUT))
                    .isInstanceOfSatisfying(
                            LogTruncationException.class,
                            told -> assertThat(told.divergentOffsets())
                                    .containsExactly(Map.entry(
                                            topic.partition, new OffsetAndMetadata(2, Optional.of(firstEpoch), ""))));
        }
        eventually(() -> topic.epoch(OffsetSpec.earliest()) == firstEpoch);
    }

    @Test
    void everyEpochEndsAtTheSameOffsetAfterRetentionARestartAndTheLossOfTheDisk() throws Exception {
        cluster.stopBroker(2);
        List<EpochEnd> ends = new ArrayList<>(List.of(new EpochEnd(topic.epoch(OffsetSpec.earliest()), 2)));
        // These end at the end of a segment, twice within one, and after several.
        for (int count : new int[] {1, 1, 1, 8}) {
            cluster.restart(1);
            topic.write(count, VALUE_BYTES);
            ends.add(new EpochEnd(topic.epoch(OffsetSpec.latest()), topic.written.size()));
        }
        cluster.restart(1);
        topic.write(9, VALUE_BYTES);
        topic.awaitLocalStartPast(17);
        assertEpochsEndAt(ends);

        cluster.stopBroker(1);
        LocalCluster.delete(cluster.plan().logDir(1));
        cluster.startBroker(1);
        awaitLeader(1);
        assertEpochsEndAt(ends);

        admin.deleteRecords(Map.of(topic.partition, RecordsToDelete.beforeOffset(4)))
                .all()
                .get();
        assertEpochsEndAt(ends.subList(3, 5));
    }

    @Test
    void whileTheStoreIsDownAnOldEpochGetsAnErrorAndNoGuess() throws Exception {
        int firstEpoch = topic.epoch(OffsetSpec.earliest());
        cluster.stopBroker(2);
        cluster.restart(1);
        topic.write(9, VALUE_BYTES);
        int lastEpoch = topic.epoch(OffsetSpec.latest());
        topic.awaitLocalStartPast(8);
        Path folder = store.resolve(topic.describe().topicId().toString());
        cluster.stopBroker(1);
        Path away = Files.move(folder, root.resolve("away"));
        cluster.startBroker(1);

        eventually(() -> askForEndOf(firstEpoch).errorCode() == Errors.KAFKA_STORAGE_ERROR.code());
        assertThat(askForEndOf(lastEpoch).endOffset()).isEqualTo(11);
        assertThat(topic.offset(OffsetSpec.earliest())).isZero();

        Files.move(away, folder);
        assertEpochsEndAt(List.of(new EpochEnd(firstEpoch, 2)));
    }

    @Test
    void aLeaderThatMissedADeletionNeverServesThoseRecords() throws Exception {
        cluster.stopBroker(2);
        eventually(() -> topic.describe().partitions().get(0).leader().id() == 1);
        admin.deleteRecords(Map.of(topic.partition, RecordsToDelete.beforeOffset(1)))
                .all()
                .get();
        // Broker 2 must get the fetch before its first round of maintenance.
        cluster.plan().settings(2).put("log.flush.scheduler.interval.ms", "1000");
        cluster.stopBroker(1);

        try (var consumer =
                cluster.clients().consumer(Map.of("auto.offset.reset", "none", "reconnect.backoff.max.ms", "50"))) {
            consumer.assign(List.of(topic.partition));
            consumer.seek(topic.partition, 0);
            cluster.startBroker(2);
            assertThatThrownBy(() -> consumer.poll(Clients.TIMEOUT)).isInstanceOf(OffsetOutOfRangeException.class);
        }
        assertThat(topic.read()).isEqualTo(topic.written.subList(1, 2));
    }

    @Test
    void anAbortedTransactionWhoseMarkerIsLostStaysHiddenAndCanBeAbortedAgain() throws Exception {
        cluster.stopBroker(2);
        try (var producer = cluster.clients().producer(Map.of("transactional.id", "aborter"))) {
            producer.initTransactions();
            producer.beginTransaction();
            for (int i = 0; i < 5; i++) {
                producer.send(new ProducerRecord<>("unclean", "y".repeat(VALUE_BYTES)))
                        .get();
            }
            producer.abortTransaction();
        }
        topic.awaitLocalStartPast(5);
        replace(1, 2);

        // Only a leader gives offsets, while any replica describes its producers, even before it has resumed.
        eventually(() -> topic.offset(OffsetSpec.latestTiered()) == 5);
        ProducerState hanging = admin
                .describeProducers(List.of(topic.partition))
                .partitionResult(topic.partition)
                .get()
                .activeProducers()
                .stream()
                .filter(producer -> producer.currentTransactionStartOffset().isPresent())
                .findAny()
                .orElseThrow();
        topic.write(7, VALUE_BYTES);
        assertThat(topic.offset(OffsetSpec.latestTiered())).isEqualTo(5);
        admin.abortTransaction(new AbortTransactionSpec(
                        topic.partition, hanging.producerId(), (short) hanging.producerEpoch(), 0))
                .all()
                .get();
        topic.awaitLocalStartPast(11);

        assertThat(topic.readCommitted()).isEqualTo(topic.written);
    }

    /**
     * Leaves broker 1 down with 14 records, and broker 2 leading with 11, of which 9 are uploaded. They share the first
     * 2. Returns the epoch of broker 1's diverged records.
     */
    private int divergeOnBroker1() throws Exception {
        cluster.stopBroker(2);
        Path away = Files.move(store, root.resolve("away"));
        topic.write(12, LOSING_BYTES);
        int losingEpoch = topic.epoch(OffsetSpec.latest());
        cluster.stopBroker(1);
        Files.move(away, store);
        cluster.startBroker(2);
        awaitLeader(2);
        keepOnly(2);
        topic.write(9, VALUE_BYTES);
        topic.awaitLocalStartPast(8);
        return losingEpoch;
    }

    /** The first is the epoch of the partition's first record. Only the first response without an error counts. */
    private void assertEpochsEndAt(List<EpochEnd> ends) {
        for (EpochEnd end : ends) {
            EpochEndOffset response = await().atMost(Clients.TIMEOUT)
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> askForEndOf(end.epoch()), each -> each.errorCode() == Errors.NONE.code());
            assertThat(new EpochEnd(response.leaderEpoch(), response.endOffset()))
                    .isEqualTo(end);
        }
        eventually(() -> topic.epoch(OffsetSpec.earliest()) == ends.get(0).epoch());
    }

    private EpochEndOffset askForEndOf(int epoch) {
        var request = new OffsetForLeaderEpochRequestData().setReplicaId(-1);
        request.topics()
                .add(new OffsetForLeaderTopic()
                        .setTopic("unclean")
                        .setPartitions(List.of(new OffsetForLeaderPartition().setLeaderEpoch(epoch))));
        URI broker = URI.create("//" + cluster.broker(1).bootstrapServers());
        try (var client = new WireClient(broker.getHost(), broker.getPort())) {
            return client.send(Apis.OFFSET_FOR_LEADER_EPOCH, request)
                    .topics()
                    .find("unclean")
                    .partitions()
                    .get(0);
        }
    }

    /** The second election is clean, so it may lose nothing. */
    private void assertBothServeWhatWasWritten(int leader, int absent) {
        assertThat(topic.read()).isEqualTo(topic.written);
        cluster.startBroker(absent);
        topic.awaitInSync(2);
        cluster.stopBroker(leader);
        awaitLeader(absent);
        assertThat(topic.read()).isEqualTo(topic.written);

        int endOffset = topic.written.size();
        topic.write(4, VALUE_BYTES);
        topic.awaitLocalStartPast(endOffset);
        assertThat(topic.read()).isEqualTo(topic.written);
    }

    private void replace(int leader, int absent) {
        cluster.stopBroker(leader);
        cluster.startBroker(absent);
        awaitLeader(absent);
    }

    private void awaitLeader(int id) {
        eventually(() -> cluster.broker(id).metadata().partition("unclean", 0).leader() == id);
    }

    private void keepOnly(int count) {
        topic.written.subList(count, topic.written.size()).clear();
    }
}

package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.NON_MEMBER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.GroupOverrides;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupRecords;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.GroupType;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.UpdateMetadata;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The verticle over a log in memory: loading, batching, and what follows a failed write. */
class GroupCoordinatorTest {
    private static final int MAX_BATCH_BYTES = 1000;
    private static final Uuid ORDERS_ID = new Uuid(1, 1);
    private static Vertx vertx;

    private final MemoryLog log = new MemoryLog();
    private final MetadataCache metadata = new MetadataCache();
    private final MemoryTopicNodes zooKeeper = new MemoryTopicNodes();
    private final GroupCoordinator coordinator = new GroupCoordinator(
            new GroupOverrides(BrokerConfig.of(Map.of("message.max.bytes", "" + MAX_BATCH_BYTES))),
            1,
            metadata,
            log,
            context -> zooKeeper,
            nowMs -> true,
            FakeShareStates::new);

    @BeforeAll
    static void startVertx() {
        vertx = Vertx.vertx();
    }

    @AfterAll
    static void stopVertx() throws TimeoutException {
        get(vertx.close());
    }

    @BeforeEach
    void deploy() throws TimeoutException {
        announce(InternalTopic.CONSUMER_OFFSETS, new Uuid(2, 2));
        announce("orders", ORDERS_ID);
        get(vertx.deployVerticle(coordinator));
    }

    @Test
    void servesOnlyWhileItLeads() throws TimeoutException {
        assertThat(get(commit(0, 5))).isEqualTo(Errors.NOT_COORDINATOR);
        lead(0);
        log.stall();
        Future<Errors> unreplicated = commit(0, 5);

        log.resign();

        assertThat(get(unreplicated)).isEqualTo(Errors.NOT_COORDINATOR);
        assertThat(get(coordinator.offsets(GROUP, null)).error()).isEqualTo(Errors.NOT_COORDINATOR);
    }

    @Test
    void showsNothingUntilTheWholeLogIsCommitted() throws TimeoutException {
        log.add(MemoryRecords.withRecords(Compression.NONE, record(0, 5)));
        Promise<Void> caughtUp = log.stall();
        log.lead(0);

        assertThat(get(coordinator.offsets(GROUP, null)).error()).isEqualTo(Errors.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(get(coordinator.list()).error()).isEqualTo(Errors.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(get(coordinator.heartbeat(GROUP, new RequestingMember("anyone", null, 1))))
                .isEqualTo(Errors.NONE);
        caughtUp.complete();
        assertThat(offsets()).isEqualTo(Map.of(0, 5L));
    }

    @Test
    void loadsCompressedAndTransactionalBatchesAndSkipsWhatItCannotRead() {
        log.add(MemoryRecords.withRecords(
                Compression.gzip().build(), record(0, 1), record(1, 1), record(2, 1), record(3, 1)));
        log.add(MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(new byte[] {0, 9, 1}, new byte[1])));
        log.add(MemoryRecords.withRecords(
                Compression.NONE, new SimpleRecord(0, record(0, 0).key(), ByteBuffer.allocate(3))));
        log.add(transactional(100, record(0, 2), record(3, 2)));
        log.add(transactional(101, record(1, 2)));
        log.add(transactional(102, record(2, 2)));
        log.add(MemoryRecords.withRecords(Compression.NONE, record(3, 3)));
        log.add(marker(100, ControlRecordType.COMMIT));
        log.add(marker(101, ControlRecordType.ABORT));

        log.lead(0);

        assertThat(offsets())
                .as("committed, aborted, still open, overtaken")
                .isEqualTo(Map.of(0, 2L, 1, 1L, 2, 1L, 3, 3L));
    }

    @Test
    void concurrentCommitsShareBatchesWithinTheLimit() throws TimeoutException {
        lead(0);
        Promise<List<Errors>> replies = Promise.promise();
        // Sent from the coordinator's own loop, they are sure to arrive in one turn of it.
        Promise<Void> replicated = log.stall();
        commit(0, 0)
                .onComplete(first -> Future.all(IntStream.range(0, 100)
                                .mapToObj(index -> commit(index, 5))
                                .toList())
                        .map(all -> all.<Errors>list())
                        .onComplete(replies));
        replicated.complete();

        assertThat(get(replies.future())).hasSize(100).containsOnly(Errors.NONE);
        assertThat(log.batches()).hasSizeBetween(5, 15).allMatch(batch -> batch.sizeInBytes() <= MAX_BATCH_BYTES);
    }

    @ParameterizedTest
    @CsvSource({
        "REQUEST_TIMED_OUT, true, REQUEST_TIMED_OUT, 2",
        "REQUEST_TIMED_OUT, false, REQUEST_TIMED_OUT, 2",
        "NOT_ENOUGH_REPLICAS_AFTER_APPEND, true, COORDINATOR_NOT_AVAILABLE, 2",
        "NOT_LEADER_OR_FOLLOWER, true, NOT_COORDINATOR, 2",
        "NOT_ENOUGH_REPLICAS, false, COORDINATOR_NOT_AVAILABLE, 1",
        "MESSAGE_TOO_LARGE, false, INVALID_COMMIT_OFFSET_SIZE, 1"
    })
    void afterAFailedWriteItShowsWhatTheLogHolds(Errors failure, boolean reachesLog, Errors reported, int loads)
            throws TimeoutException {
        lead(0);
        get(commit(0, 5));
        log.failNextAppend(failure, reachesLog);

        assertThat(get(commit(0, 6))).isEqualTo(reported);
        assertThat(offsets()).isEqualTo(Map.of(0, reachesLog ? 6L : 5L));
        assertThat(log.loads()).isEqualTo(loads);
    }

    @Test
    void loadsAgainOnlyIfAnotherBrokerMayHaveLed() {
        lead(0);
        lead(1);
        assertThat(log.loads()).isEqualTo(1);

        log.add(MemoryRecords.withRecords(Compression.NONE, record(0, 5)));
        log.lead(3);

        assertThat(offsets()).isEqualTo(Map.of(0, 5L));
    }

    @Test
    void aTopicRecreatedDuringTheLoadInheritsNoOffsetsWithOrWithoutAnId() {
        var withoutId = new SimpleRecord(0, record(1, 5).key(), record(1, 5).value());
        log.add(MemoryRecords.withRecords(Compression.NONE, record(0, 5), withoutId));
        Promise<Void> caughtUp = log.stall();
        log.lead(0);

        announce("orders", new Uuid(1, 2));
        caughtUp.complete();

        await().atMost(Duration.ofSeconds(30)).until(() -> offsets().isEmpty());
    }

    @Test
    void aSnapshotShowsEachGroupWithItsOffsets() throws TimeoutException {
        lead(0);
        get(commit(0, 5));

        assertThat(get(coordinator.snapshots(Set.of("other")))).isEmpty();
        assertThat(get(coordinator.snapshots(Set.of(GROUP, "other"))))
                .containsExactly(new GroupSnapshot(
                        new GroupDescription(GROUP, GroupType.CLASSIC, GroupState.EMPTY, "", "", List.of()),
                        Map.of(new TopicPartition("orders", 0), committed(5)),
                        null));
    }

    @Test
    void theFirstChangesNameEveryGroup() throws TimeoutException {
        lead(0);
        get(commit(0, 5));

        assertThat(get(coordinator.ids()).value()).containsExactly(GROUP);
        assertThat(get(coordinator.takeChanges())).extracting(GroupActivity::id).containsExactly(GROUP);
    }

    private void lead(int leaderEpoch) {
        log.lead(leaderEpoch);
        offsets();
    }

    /** The offsets by partition, once the load is over. */
    private Map<Integer, Long> offsets() {
        return await()
                .atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .until(() -> get(coordinator.offsets(GROUP, null)), result -> result.error() == Errors.NONE)
                .value()
                .entrySet()
                .stream()
                .collect(Collectors.toMap(
                        entry -> entry.getKey().partition(),
                        entry -> entry.getValue().offset()));
    }

    private Future<Errors> commit(int partition, long offset) {
        return coordinator.commit(
                GROUP, NON_MEMBER, Map.of(new TopicPartition("orders", partition), committed(offset)));
    }

    private void announce(String topic, Uuid id) {
        zooKeeper.create(topic, id);
        var partition = new UpdateMetadata.Partition(0, 1, 1, 0, List.of(1), 0, List.of(1), List.of());
        var topics = List.of(new UpdateMetadata.Topic(topic, id, List.of(partition)));
        metadata.update(new UpdateMetadata.Request(1, false, UpdateMetadata.INCREMENTAL, 1, 1, topics, List.of(), 0));
    }

    private static CommittedOffset committed(long offset) {
        return new CommittedOffset(ORDERS_ID, offset, -1, "", 0, CommittedOffset.NO_EXPIRY);
    }

    private static SimpleRecord record(int partition, long offset) {
        CoordinatorRecord record =
                GroupRecords.offset(GROUP, new TopicPartition("orders", partition), committed(offset));
        return new SimpleRecord(0, record.key(), record.value(), record.headers());
    }

    private static MemoryRecords transactional(long producerId, SimpleRecord... records) {
        return MemoryRecords.withTransactionalRecords(Compression.NONE, producerId, (short) 0, 0, records);
    }

    private static MemoryRecords marker(long producerId, ControlRecordType type) {
        return MemoryRecords.withEndTransactionMarker(producerId, (short) 0, new EndTransactionMarker(type, 0));
    }

    private static <T> T get(Future<T> future) throws TimeoutException {
        return future.await(30, TimeUnit.SECONDS);
    }
}

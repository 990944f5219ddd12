package dev.klamm.partition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.log.Disk;
import dev.klamm.log.EpochEnd;
import dev.klamm.log.LogStore;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.LeaderAndIsr;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.FencedLeaderEpochException;
import org.apache.kafka.common.errors.NotLeaderOrFollowerException;
import org.apache.kafka.common.errors.OffsetNotAvailableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownLeaderEpochException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three replicas of one partition on real files. The test is the controller, the network, the disk's queue and the clock. */
class ReplicaTest {
    private static final TopicPartition PARTITION = new TopicPartition("t", 0);
    private static final Uuid TOPIC_ID = new Uuid(7, 7);
    private static final List<Integer> ALL = List.of(1, 2, 3);
    private static final long TIMEOUT_MS = 1_000;

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Queue<Runnable> diskTasks = new ArrayDeque<>();
    private final List<Node> nodes = new ArrayList<>();
    private long nowMs;
    private Node one;
    private Node two;
    private Node three;

    @BeforeEach
    void openLogs(@TempDir Path root) {
        ALL.forEach(id -> nodes.add(new Node(id, root.resolve("broker-" + id))));
        one = nodes.get(0);
        two = nodes.get(1);
        three = nodes.get(2);
        elect(one, 0);
    }

    @AfterEach
    void closeLogs() {
        nodes.forEach(node -> node.logs.detachAll());
        settle();
        nodes.forEach(node -> node.store.close());
    }

    @Test
    void consumersSeeOnlyWhatTheWholeIsrHas() {
        List.of("0", "1", "2", "3").forEach(one::append);
        three.copyFrom(one);
        Future<Append.Result> last = one.append("4");
        two.copyFrom(one);
        one.serve(three.nextRead());

        assertThat(one.visible()).containsExactly("0", "1", "2", "3");
        assertThat(last.isComplete()).isFalse();
        three.copyFrom(one);
        assertThat(last.result().baseOffset()).isEqualTo(4);
    }

    @Test
    void followerKeepsCommittedRecordsAboveItsOwnHighWatermark() {
        Future<Append.Result> write = one.append("committed");
        two.fetchOnceFrom(one);
        three.copyFrom(one);
        one.serve(two.nextRead());
        assertThat(write.succeeded()).isTrue();
        assertThat(two.replica.log().highWatermark()).isZero();

        elect(three, 1);
        elect(two, 2);
        one.copyFrom(two);
        three.copyFrom(two);
        assertThat(two.visible()).containsExactly("committed");
    }

    @Test
    void followerTruncatesEpochByEpochUntilTheLogsAgree() {
        one.append("a0");
        two.copyFrom(one);
        one.append("only one, epoch 0");
        elect(two, 1);
        two.append("b1");
        elect(one, 2);
        one.append("only one, epoch 2");
        elect(two, 3);
        two.append("b3");

        one.copyFrom(two);
        three.copyFrom(two);
        one.copyFrom(two);
        assertThat(one.visible()).containsExactly("a0", "b1", "b3");
    }

    @Test
    void waitingAnswerFailsBeforeItsOffsetIsGivenToAnotherRecord() {
        Future<Append.Result> lost = one.append("lost");
        elect(two, 1);
        assertThat(lost.cause()).isInstanceOf(NotLeaderOrFollowerException.class);
    }

    @Test
    void waitingAnswerOutlivesANewEpochOfTheSameLeader() {
        Future<Append.Result> write = one.append("kept");
        elect(one, 1);
        two.copyFrom(one);
        three.copyFrom(one);
        assertThat(write.succeeded()).isTrue();
    }

    @Test
    void retryWaitsForTheOriginalsCommit() {
        var record = new SimpleRecord(1, new byte[1]);
        one.append(MemoryRecords.withIdempotentRecords(Compression.NONE, 9, (short) 0, 0, record), true);
        var retry = one.append(MemoryRecords.withIdempotentRecords(Compression.NONE, 9, (short) 0, 0, record), true);
        assertThat(retry.isComplete()).isFalse();

        two.copyFrom(one);
        three.copyFrom(one);
        assertThat(retry.result().baseOffset()).isZero();
        assertThat(one.replica.log().endOffset()).isEqualTo(1);
    }

    @Test
    void waitingAnswerTimesOut() {
        Future<Append.Result> write = one.append("slow");
        nowMs += TIMEOUT_MS - 1;
        one.replica.committer().onTick();
        assertThat(write.isComplete()).isFalse();

        nowMs++;
        one.replica.committer().onTick();
        assertThat(write.cause()).isInstanceOf(TimeoutException.class);
    }

    @Test
    void newLeaderShowsNoLowerEndThanTheOldOne() {
        one.append("a");
        two.fetchOnceFrom(one);
        three.copyFrom(one);
        one.serve(two.nextRead());
        assertThat(one.latest()).isEqualTo(1);

        elect(two, 1);
        assertThatThrownBy(two::latest).isInstanceOf(OffsetNotAvailableException.class);
        one.copyFrom(two);
        three.copyFrom(two);
        assertThat(two.latest()).isEqualTo(1);
    }

    @Test
    void requestsForAnotherEpochAreRefused() {
        Read stale = two.nextRead();
        one.append("a");
        elect(one, 2);

        assertThat(one.serve(stale).error()).isEqualTo(Errors.FENCED_LEADER_EPOCH);
        assertThatThrownBy(() -> OffsetLookups.byTime(one.replica, -1, 1, OffsetLookups.LATEST, false))
                .isInstanceOf(FencedLeaderEpochException.class);
        assertThatThrownBy(() -> OffsetLookups.byEpoch(one.replica, -1, 3, 0))
                .isInstanceOf(UnknownLeaderEpochException.class);
        assertThat(OffsetLookups.byEpoch(one.replica, -1, 2, 1)).isEqualTo(new EpochEnd(0, 1));

        Future<LogPosition> late = two.replica.onFetched(0, 0, new Fetched.Diverged(new EpochEnd(0, 0)));
        Future<Errors> oldRole = two.replica.assume(state(2, 1));
        settle();
        assertThat(late.cause()).isInstanceOf(FencedLeaderEpochException.class);
        assertThat(oldRole.result()).isEqualTo(Errors.STALE_CONTROLLER_EPOCH);
    }

    @Test
    void anAnswerForAnOffsetThatTheLogHasLeftOnlyCorrectsTheFetcher() {
        one.append("a");
        Read.Result first = one.serve(two.nextRead());
        var answer = new Fetched.Records(bytesOf(first), 0, 0);
        two.replica.onFetched(0, 0, answer);

        Future<LogPosition> repeated = two.replica.onFetched(0, 0, answer);
        settle();
        assertThat(repeated.result()).isEqualTo(new LogPosition(0, 1, 0));
    }

    @Test
    void followerBehindTheLeadersStartBeginsThere() {
        two.replica.onFetched(0, 0, new Fetched.OutOfRange(40, 50));
        settle();
        assertThat(LogPosition.of(two.replica.log())).isEqualTo(new LogPosition(40, 40, EpochEnd.NO_EPOCH));
    }

    @Test
    void withFlushMessagesOneNoAnswerPrecedesTheFlushAndWritesShareIt() {
        one.append("opens the files");
        one.replica.reconfigure(TopicConfig.of(one.config, Map.of("flush.messages", "1")));
        List<Future<Append.Result>> writes = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            writes.add(one.enqueue(batchOf("x"), false));
        }
        runAll(tasks);
        assertThat(writes).noneMatch(Future::isComplete);
        assertThat(diskTasks).hasSize(1);

        settle();
        assertThat(writes).allMatch(Future::succeeded);
        assertThat(one.replica.log().flushedOffset()).isEqualTo(6);
    }

    private void elect(Node leader, int epoch) {
        nodes.forEach(node -> node.replica.assume(state(leader.id, epoch)));
        settle();
    }

    private static LeaderAndIsr.Partition state(int leader, int epoch) {
        return new LeaderAndIsr.Partition(0, 1, leader, epoch, ALL, epoch, ALL, List.of(), List.of(), false, (byte) 0);
    }

    private static MemoryRecords batchOf(String value) {
        return MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(1, value.getBytes(UTF_8)));
    }

    private void settle() {
        while (!tasks.isEmpty() || !diskTasks.isEmpty()) {
            runAll(tasks);
            runAll(diskTasks);
        }
    }

    private static void runAll(Queue<Runnable> queue) {
        while (!queue.isEmpty()) {
            queue.remove().run();
        }
    }

    private static ByteBuffer bytesOf(Read.Result result) {
        ByteBuffer bytes = ByteBuffer.allocate(result.sizeBytes());
        try {
            if (result.slice() != null) {
                result.slice().copyTo(bytes, 0);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        result.release();
        return bytes.clear();
    }

    private final class Node implements Loop, Disk, Read.Watcher {
        final int id;
        final BrokerConfig config;
        final LogStore store;
        final StoredLogs logs;
        final Replica replica;
        private Read.Result lastResult;

        Node(int id, Path directory) {
            this.id = id;
            config = BrokerConfig.of(Map.of("log.dirs", directory.toString()));
            store = LogStore.open(config);
            store.stamp("cluster", id);
            store.recover();
            TopicConfig defaults = TopicConfig.of(config, Map.of());
            logs = new StoredLogs(store, this, defaults, partition -> true);
            var log = logs.create(PARTITION, TOPIC_ID, defaults);
            settle();
            var context = new ShardContext(
                    this,
                    new BrokerIdentity(id, "cluster"),
                    ReplicaSettings.of(config),
                    new MetadataCache(),
                    logs,
                    this,
                    null,
                    null,
                    new RoleListeners(),
                    new ReplicationThrottles(config.live(), id),
                    Confirmer.UNAVAILABLE,
                    new AwaitedRetries(),
                    null);
            replica = new Replica(log.result(), context, ticking -> {});
        }

        Future<Append.Result> append(String value) {
            return append(batchOf(value), true);
        }

        Future<Append.Result> append(MemoryRecords batch, boolean awaitCommit) {
            Future<Append.Result> result = enqueue(batch, awaitCommit);
            settle();
            return result;
        }

        Future<Append.Result> enqueue(MemoryRecords batch, boolean awaitCommit) {
            return replica.writer()
                    .append(
                            new Append(
                                    PARTITION,
                                    batch.buffer(),
                                    awaitCommit,
                                    TIMEOUT_MS,
                                    new Append.Client((short) 11, TOPIC_ID, null)),
                            () -> {});
        }

        Read nextRead() {
            LogPosition position = LogPosition.of(replica.log());
            return new Read(
                    new Read.Reader(id, 1, "", false, false, false),
                    PARTITION,
                    TOPIC_ID,
                    position.endOffset(),
                    position.startOffset(),
                    replica.newestEpoch(),
                    position.lastBatchEpoch(),
                    1 << 20,
                    this);
        }

        Read.Result serve(Read read) {
            replica.reader().read(read);
            settle();
            return ((Node) read.watcher()).lastResult;
        }

        void fetchOnceFrom(Node leader) {
            Read.Result result = leader.serve(nextRead());
            assertThat(result.error()).isEqualTo(Errors.NONE);
            Future<LogPosition> applied = replica.onFetched(
                    replica.newestEpoch(),
                    replica.log().endOffset(),
                    result.diverging() != null
                            ? new Fetched.Diverged(result.diverging())
                            : new Fetched.Records(bytesOf(result), result.highWatermark(), result.logStartOffset()));
            settle();
            assertThat(applied.cause()).isNull();
        }

        /** Fetches until a fetch changes nothing. */
        void copyFrom(Node leader) {
            LogPosition before;
            do {
                before = LogPosition.of(replica.log());
                fetchOnceFrom(leader);
            } while (!before.equals(LogPosition.of(replica.log())));
        }

        List<String> visible() {
            var read = new Read(
                    new Read.Reader(-1, -1, "", true, false, false), PARTITION, TOPIC_ID, 0, -1, -1, -1, 1 << 20, this);
            List<String> values = new ArrayList<>();
            MemoryRecords.readableRecords(bytesOf(serve(read)))
                    .records()
                    .forEach(record -> values.add(UTF_8.decode(record.value()).toString()));
            return values;
        }

        long latest() {
            return OffsetLookups.byTime(replica, -1, -1, OffsetLookups.LATEST, false)
                    .result()
                    .offset();
        }

        @Override
        public long nowMs() {
            return nowMs;
        }

        @Override
        public long wallClockMs() {
            return nowMs;
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
        }

        @Override
        public Timer schedule(long delayMs, Runnable task) {
            throw new UnsupportedOperationException("A replica sets no timers: its shard ticks it");
        }

        @Override
        public <T> Future<T> run(Callable<T> task) {
            Promise<T> outcome = Promise.promise();
            diskTasks.add(() -> {
                try {
                    outcome.complete(task.call());
                } catch (Exception e) {
                    outcome.fail(e);
                }
            });
            return outcome.future();
        }

        @Override
        public boolean isWaiting() {
            return false;
        }

        @Override
        public void onResult(Read read, Read.Result result) {
            lastResult = result;
        }

        @Override
        public void onStale(Read read) {}
    }
}

package dev.klamm.partition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.log.dir.LogManager;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.partition.isr.AlterPartitionManager;
import dev.klamm.partition.storage.FileLogSource;
import dev.klamm.partition.throttle.ReplicationThrottles;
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
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Three replicas of one partition on real files. The test is the controller, the network, the disk's queue and the clock. */
abstract class ThreeReplicas {
    static final TopicPartition PARTITION = new TopicPartition("t", 0);
    static final Uuid TOPIC_ID = new Uuid(7, 7);
    static final List<Integer> ALL = List.of(1, 2, 3);
    static final long TIMEOUT_MS = 1_000;

    final Queue<Runnable> tasks = new ArrayDeque<>();
    final Queue<Runnable> diskTasks = new ArrayDeque<>();
    final List<Node> nodes = new ArrayList<>();
    final Features features = new Features();
    long nowMs;
    Node one;
    Node two;
    Node three;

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

    void elect(Node leader, int epoch) {
        nodes.forEach(node -> node.replica.becomeLeaderOrFollower(state(leader.id, epoch)));
        settle();
    }

    static LeaderAndIsr.Partition state(int leader, int epoch) {
        return new LeaderAndIsr.Partition(0, 1, leader, epoch, ALL, epoch, ALL, List.of(), List.of(), false, (byte) 0, 0, 0);
    }

    static MemoryRecords batchOf(String value) {
        return MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(1, value.getBytes(UTF_8)));
    }

    void settle() {
        while (!tasks.isEmpty() || !diskTasks.isEmpty()) {
            runAll(tasks);
            runAll(diskTasks);
        }
    }

    static void runAll(Queue<Runnable> queue) {
        while (!queue.isEmpty()) {
            queue.remove().run();
        }
    }

    static ByteBuffer bytesOf(ReadRequest.Result result) {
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

    /** For the ISR channel, which sends nothing here and whose log nobody reads. */
    private static final class StoppedLoop implements Loop {
        @Override
        public long nowMs() {
            return 0;
        }

        @Override
        public long wallClockMs() {
            return 0;
        }

        @Override
        public void execute(Runnable task) {}

        @Override
        public Timer schedule(long delayMs, Runnable task) {
            return () -> {};
        }
    }

    final class Node implements Loop, BlockingExecutor, ReadRequest.Watcher {
        final int id;
        final BrokerIdentity self;
        final BrokerConfig config;
        final LogManager store;
        final FileLogSource logs;
        final Replica replica;
        private ReadRequest.Result lastResult;

        Node(int id, Path directory) {
            this.id = id;
            self = new BrokerIdentity(id, "cluster");
            self.leases().extendTo(Long.MAX_VALUE);
            config = BrokerConfig.of(Map.of("log.dirs", directory.toString()));
            store = LogManager.open(config);
            store.stamp("cluster", id);
            store.recover();
            TopicConfig defaults = TopicConfig.of(config, Map.of());
            logs = new FileLogSource(store, this, work -> this, defaults, partition -> true);
            var log = logs.create(PARTITION, TOPIC_ID, defaults);
            settle();
            var context = new ReplicaContext(
                    this,
                    self,
                    ReplicaSettings.of(config, features),
                    new MetadataCache(),
                    logs,
                    this,
                    new AlterPartitionManager(new StoppedLoop(), self, null),
                    null,
                    new RoleListeners(),
                    new ReplicationThrottles(config.live(), id),
                    TxnVerifier.UNAVAILABLE,
                    new AwaitedRetries(),
                    null);
            replica = new Replica(log.result(), context, ticking -> {});
        }

        Future<AppendRequest.Result> append(String value) {
            return append(batchOf(value), true);
        }

        Future<AppendRequest.Result> append(MemoryRecords batch, boolean awaitCommit) {
            Future<AppendRequest.Result> result = enqueue(batch, awaitCommit);
            settle();
            return result;
        }

        Future<AppendRequest.Result> enqueue(MemoryRecords batch, boolean awaitCommit) {
            return replica.writer()
                    .append(
                            new AppendRequest(
                                    PARTITION,
                                    batch.buffer(),
                                    awaitCommit ? AppendRequest.Acks.ALL : AppendRequest.Acks.LEADER,
                                    TIMEOUT_MS,
                                    new AppendRequest.Client((short) 11, TOPIC_ID, null)),
                            () -> {});
        }

        ReadRequest nextRead() {
            LogPosition position = LogPosition.of(replica.log());
            return new ReadRequest(
                    new ReadRequest.Reader(id, 1, "", false, false, false),
                    PARTITION,
                    TOPIC_ID,
                    position.endOffset(),
                    position.startOffset(),
                    replica.newestEpoch(),
                    position.lastBatchEpoch(),
                    1 << 20,
                    this);
        }

        ReadRequest.Result serve(ReadRequest read) {
            replica.reader().read(read);
            settle();
            return ((Node) read.watcher()).lastResult;
        }

        void fetchOnceFrom(Node leader) {
            ReadRequest.Result result = leader.serve(nextRead());
            assertThat(result.error()).isEqualTo(Errors.NONE);
            Future<LogPosition> applied = replica.onFetched(
                    replica.newestEpoch(),
                    replica.log().endOffset(),
                    result.diverging() != null
                            ? new FetchOutcome.Diverged(result.diverging())
                            : new FetchOutcome.Records(
                                    bytesOf(result), result.highWatermark(), result.logStartOffset()));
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
            var read = new ReadRequest(
                    new ReadRequest.Reader(-1, -1, "", true, false, false),
                    PARTITION,
                    TOPIC_ID,
                    0,
                    -1,
                    -1,
                    -1,
                    1 << 20,
                    this);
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
        public void onResult(ReadRequest read, ReadRequest.Result result) {
            lastResult = result;
        }

        @Override
        public void onStale(ReadRequest read) {}
    }
}

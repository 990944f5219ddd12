package dev.klamm.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.log.Disk;
import dev.klamm.log.Log;
import dev.klamm.log.LogStore;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.LeaderAndIsr;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Broker 1's shard on real files. The test is its loop, its disk's queue, the controller and the other broker. */
class ShardTest implements Loop, Disk {
    private static final TopicPartition PARTITION = new TopicPartition("t", 0);
    private static final String FIRST_SEGMENT = "00000000000000000000.log";

    @TempDir
    Path directory;

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private BrokerConfig config;
    private LogStore store;
    private Shard shard;
    private Partitions partitions;
    private Uuid topicId = new Uuid(7, 7);
    private Map<String, String> topicSettings = Map.of();
    private int leaderEpoch = -1;
    private long nowMs;

    @BeforeEach
    void start() {
        config = BrokerConfig.of(Map.of("log.dirs", directory.toString()));
        store = LogStore.open(config);
        store.stamp("cluster", 1);
        store.recover();
        var broker = new BrokerContext(
                config,
                new BrokerIdentity(1, "cluster"),
                new MetadataCache(),
                new Features(),
                null,
                new RoleListeners());
        var logs = new StoredLogs(store, this, TopicConfig.of(config, Map.of()), partition -> true);
        shard = new Shard(broker, this, logs, this, null);
        partitions = new Partitions(List.of(shard), () -> this);
    }

    @AfterEach
    void stop() {
        store.close();
    }

    @Test
    void noBatchOvertakesOneThatCameBeforeThePartitionDid() {
        assertThat(write(0)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        elect(1);

        assertThat(Stream.of(1, 2).map(this::write)).containsOnly(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(Stream.of(0, 1, 2).map(this::write)).containsOnly(Errors.NONE);
    }

    @Test
    void noBatchOvertakesOneThatWasRefusedForWantOfReplicas() {
        topicSettings = Map.of("min.insync.replicas", "2");
        elect(1);
        assertThat(Stream.of(0, 1).map(this::write)).containsOnly(Errors.NOT_ENOUGH_REPLICAS);
        topicSettings = Map.of();
        elect(1);

        assertThat(write(1)).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(Stream.of(0, 1).map(this::write)).containsOnly(Errors.NONE);
    }

    @Test
    void aRefusedBatchThatAnotherLeaderTookIsNotAwaited() {
        elect(2);
        assertThat(write(0)).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        assertThat(replicate(0, batch(0))).isEqualTo(Errors.NONE);
        elect(1);

        assertThat(write(1)).isEqualTo(Errors.NONE);
    }

    @Test
    void aRefusedBatchIsNotAwaitedForEver() {
        write(0);
        elect(1);
        nowMs += 3_600_000;

        assertThat(write(9)).isEqualTo(Errors.NONE);
    }

    @Test
    void batchesBeforeAGarbledLengthAreWrittenWhileTheirBufferIsStillTheirs() throws IOException {
        elect(2);
        ByteBuffer answer =
                ByteBuffer.allocate(200).put(batch(0)).putLong(1).putInt(-1000).clear();

        Errors error = replicate(0, answer);
        Arrays.fill(answer.array(), (byte) -1);
        replicate(1, batch(1));

        assertThat(Files.readAllBytes(directory.resolve("t-0").resolve(FIRST_SEGMENT)))
                .isEqualTo(ByteBuffer.allocate(2 * batch(0).remaining())
                        .put(batch(0))
                        .put(batch(1))
                        .array());
        assertThat(error).isEqualTo(Errors.CORRUPT_MESSAGE);
    }

    @Test
    void aFollowerThatMustFlushReportsNoPositionThatItHasNotFlushed() {
        topicSettings = Map.of("flush.messages", "1");
        elect(2);
        ByteBuffer garbled = batch(1).put(65, (byte) 99);
        ByteBuffer answer = ByteBuffer.allocate(200).put(batch(0)).put(garbled).flip();
        assertThat(replicate(0, answer)).isEqualTo(Errors.CORRUPT_MESSAGE);

        assertThat(replicate(0, batch(0))).isEqualTo(Errors.NONE);

        assertThat(log().endOffset()).isOne();
        assertThat(log().flushedOffset()).isOne();
    }

    @Test
    void aReplicaThatMustFlushDoesSoBeforeItTakesARole() {
        elect(2);
        replicate(0, batch(0));
        stop(); // With its log attached, as a killed process does.
        start();

        topicSettings = Map.of("flush.messages", "1");
        elect(2);

        assertThat(log().flushedOffset()).isOne();
    }

    @Test
    void theLogOfAnotherTopicWithTheSameNameIsSetAsideAndNotErased() throws IOException {
        elect(1);
        write(0);
        long sizeBytes = log().sizeBytes();

        topicId = new Uuid(8, 8);
        elect(1);
        assertThat(log().endOffset()).isZero();
        stop();
        start();

        try (Stream<Path> entries = Files.list(directory)) {
            assertThat(entries.filter(entry -> entry.toString().endsWith("-stray")))
                    .singleElement()
                    .satisfies(
                            folder -> assertThat(folder.resolve(FIRST_SEGMENT)).hasSize(sizeBytes));
        }
        assertThat(log().topicId()).isEqualTo(topicId);
    }

    private Log log() {
        return shard.require(PARTITION).log();
    }

    private void elect(int leader) {
        int epoch = ++leaderEpoch;
        var state = new LeaderAndIsr.Partition(
                0, 1, leader, epoch, List.of(leader), epoch, List.of(1, 2), List.of(), List.of(), false, (byte) 0);
        Future<Errors> assumed = shard.assume(PARTITION, topicId, TopicConfig.of(config, topicSettings), state);
        errorOf(assumed);
        assertThat(assumed.result()).isEqualTo(Errors.NONE);
    }

    private Errors write(int sequence) {
        var client = new Append.Client((short) 11, Uuid.ZERO_UUID, null);
        var append = new Append(PARTITION, batch(sequence).putLong(0, 0), true, 1000, client);
        return errorOf(partitions.append(append, () -> {}));
    }

    private Errors replicate(long fetchOffset, ByteBuffer batches) {
        return errorOf(partitions.onFetched(PARTITION, leaderEpoch, fetchOffset, new Fetched.Records(batches, 0, 0)));
    }

    /** Its offset is its sequence. */
    private static ByteBuffer batch(int sequence) {
        return MemoryRecords.withIdempotentRecords(
                        sequence, Compression.NONE, 7, (short) 0, sequence, 0, new SimpleRecord(1, new byte[1]))
                .buffer();
    }

    private Errors errorOf(Future<?> outcome) {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        assertThat(outcome.isComplete()).isTrue();
        return outcome.failed() ? Errors.forException(outcome.cause()) : Errors.NONE;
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
        return () -> {};
    }

    @Override
    public <T> Future<T> run(Callable<T> task) {
        Promise<T> outcome = Promise.promise();
        tasks.add(() -> {
            try {
                outcome.complete(task.call());
            } catch (Exception e) {
                outcome.fail(e);
            }
        });
        return outcome.future();
    }
}

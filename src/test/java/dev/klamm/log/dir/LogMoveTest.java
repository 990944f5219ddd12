package dev.klamm.log.dir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.log.Log;
import dev.klamm.log.cleaner.TestCleaner;
import dev.klamm.log.files.PartitionFolder;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.producer.AppendOrigin;
import dev.klamm.record.DecodedRecord;
import dev.klamm.record.TestBatch;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.ReplicaNotAvailableException;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves of a log between two directories, on real files, while it changes and with a crash after each step. */
class LogMoveTest implements BlockingExecutor {
    private static final TopicPartition PARTITION = LogFixture.PARTITION;
    private static final Map<String, String> TOPIC = Map.of(
            "segment.bytes",
            "600",
            "cleanup.policy",
            "compact,delete",
            "retention.ms",
            "-1",
            "min.cleanable.dirty.ratio",
            "0");

    @TempDir
    private Path root;

    private Path home;
    private LogManager store;
    private StoredLog stored;
    private Log log;
    private long nowMs = TestBatch.T0;
    private int written;

    @BeforeEach
    void create() {
        open(root.resolve("first"));
        attach(store.place(PARTITION).create(Uuid.randomUuid()));
    }

    @AfterEach
    void close() {
        store.logs().forEach(StoredLog::detach);
        store.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void theCopyFollowsWhateverHappensToTheLog(int seed) throws IOException {
        var random = new Random(seed);
        for (int round = 0; round < 2; round++) {
            LogMove move = begin();
            for (int step = 0; step < 60; step++) {
                switch (random.nextInt(10)) {
                    case 0 -> log.truncateTo(Math.max(log.startOffset(), log.endOffset() - random.nextInt(8)));
                    case 1 -> log.advanceStartOffset(log.startOffset() + random.nextInt(6));
                    case 2 -> maintainAndCompact();
                    case 3, 4, 5 -> move.copySome(1 + random.nextInt(2000));
                    default -> append(1 + random.nextInt(5));
                }
            }
            Contents before = contents();

            StoredLog original = stored;
            attach(move.arrive());
            original.detach();
            move.retireSource();

            assertThat(stored.directory()).isNotEqualTo(original.directory());
            assertThat(contents()).isEqualTo(before);
        }
    }

    @Test
    void aCrashAfterAnyStepLeavesOneWholeLog() throws IOException {
        append(40);
        log.advanceStartOffset(7);
        store.checkpoint();
        Contents before = contents();
        Path source = stored.directory().getFileName();

        LogMove move = begin();
        move.copySome(1000);
        Path copying = crash("copying");
        move.arrive();
        Path arrived = crash("arrived");
        Path unmarking = crash("unmarking");
        Files.move(
                LogFixture.folderIn(unmarking.resolve(source)),
                unmarking.resolve(source).resolve(PartitionFolder.deletedName(PARTITION)));
        stored.detach();
        move.retireSource();
        Path over = crash("over");

        for (Path image : List.of(copying, arrived, unmarking, over)) {
            close();
            open(image);
            assertThat(store.logs()).as("%s", image).hasSize(1);
            attach(store.logs().get(0));
            assertThat(contents()).as("%s", image).isEqualTo(before);
            boolean unfinished = image.equals(copying) || image.equals(arrived);
            assertThat(stored.directory().endsWith(source)).isEqualTo(unfinished);
            assertThat(store.moves().next().isPresent()).isEqualTo(unfinished);
            assertThat(PartitionFolder.isArriving(LogFixture.folderIn(stored.directory())))
                    .isFalse();
        }
    }

    @Test
    void aCopyDoesNotServeWhileItsOriginalMayLieInAnOfflineDirectory() throws IOException {
        append(5);
        Path source = stored.directory().getFileName();
        begin().arrive();
        Path image = crash("arrived");
        Files.move(image.resolve(source), root.resolve("aside"));
        Files.createFile(image.resolve(source));

        close();
        open(image);

        assertThat(store.logs()).isEmpty();
        assertThat(store.damaged().get(PARTITION)).contains("being moved");
    }

    /** The future folders of all three partitions have the same name, up to its random part. */
    @ParameterizedTest
    @ValueSource(ints = {213, 214, 249})
    void theMoveOfATopicWithALongNameGoesOnAfterACrash(int length) throws IOException {
        for (int other : List.of(213, 214, 249)) {
            StoredLog created =
                    store.place(new TopicPartition("n".repeat(other), 0)).create(Uuid.randomUuid());
            if (other == length) {
                attach(created);
            }
        }
        TopicPartition moved = stored.partition();
        append(40);
        Contents before = contents();

        LogMove move = begin();
        Path begun = crash("begun");
        move.copySome(1000);
        Path copying = crash("copying");
        move.arrive();
        Path arrived = crash("arrived");

        for (Path image : List.of(begun, copying, arrived)) {
            close();
            open(image);
            assertThat(store.moves().next().map(LogMove::partition))
                    .as("%s", image)
                    .contains(moved);
            LogMove resumed = store.moves().next().orElseThrow();
            resumed.copySome(1000);
            attach(resumed.arrive());
            resumed.retireSource();
            assertThat(contents()).isEqualTo(before);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aShortenedFutureFolderWithNoTopicIdIsResumedOnlyIfOneLogFitsIt(boolean ambiguous) throws IOException {
        attach(store.place(new TopicPartition("n".repeat(249), 0)).create(Uuid.randomUuid()));
        store.place(new TopicPartition("n".repeat(248), ambiguous ? 0 : 1)).create(Uuid.randomUuid());
        Path future = Files.createDirectory(otherDirectory().resolve(PartitionFolder.futureName(stored.partition())));

        close();
        open(home);

        assertThat(store.moves().next().map(LogMove::partition))
                .isEqualTo(ambiguous ? Optional.empty() : Optional.of(stored.partition()));
        assertThat(future).exists();
    }

    @Test
    void deletedAndStrayFoldersOfTheLongestNameAreRecognizedAtAStart() throws IOException {
        var longest = new TopicPartition("n".repeat(249), 99_999);
        Path deleted = Files.createDirectory(otherDirectory().resolve(PartitionFolder.deletedName(longest)));
        Path stray = Files.createDirectory(otherDirectory().resolve(PartitionFolder.strayName(longest)));

        close();
        open(home);

        assertThat(StrayFolder.listIn(otherDirectory())).map(StrayFolder::path).containsExactly(stray);
        await().until(() -> Files.notExists(deleted));
    }

    @Test
    void aReplicaThatComesLaterIsMadeWhereItWasAskedFor() {
        var later = new TopicPartition("later", 0);
        assertThatThrownBy(() -> store.moves().begin(later, stored.directory().toString(), true))
                .isInstanceOf(ReplicaNotAvailableException.class);

        assertThat(store.place(later).create(Uuid.randomUuid()).directory()).isEqualTo(stored.directory());
    }

    @Override
    public <T> Future<T> run(Callable<T> task) {
        try {
            return Future.succeededFuture(task.call());
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private record Contents(
            Uuid topicId, long startOffset, long endOffset, int lastEpoch, List<DecodedRecord> records) {}

    private Contents contents() throws IOException {
        List<DecodedRecord> records = new ArrayList<>();
        long offset = log.startOffset();
        for (LogSlice slice; (slice = log.read(offset, Long.MAX_VALUE, 1 << 20).result()) != null; ) {
            for (RecordBatch batch : DecodedRecord.batchesIn(LogFixture.take(slice))) {
                records.addAll(DecodedRecord.in(batch));
                offset = batch.nextOffset();
            }
        }
        return new Contents(log.topicId(), log.startOffset(), log.endOffset(), log.lastBatchEpoch(), records);
    }

    private void append(int batches) throws IOException {
        for (int i = 0; i < batches; i++, written++) {
            ByteBuffer batch = TestBatch.of(written % 7 + "=" + written).build();
            if (!log.hasRoomFor(batch, nowMs)) {
                log.makeRoomFor(batch, nowMs);
            }
            log.appendAsLeader(batch, AppendOrigin.CLIENT, written / 10, nowMs);
            log.writeStaged();
        }
        log.setHighWatermark(log.endOffset());
    }

    private void maintainAndCompact() throws IOException {
        nowMs += 60_000;
        log.maintain(nowMs);
        var cleaner = new TestCleaner(null) {
            @Override
            public long wallClockMs() {
                return nowMs;
            }
        };
        cleaner.run(stored.compaction());
    }

    private LogMove begin() {
        store.moves().begin(stored.partition(), otherDirectory().toString(), true);
        return store.moves().next().orElseThrow();
    }

    private Path otherDirectory() {
        return home.resolve(stored.directory().endsWith("a") ? "b" : "a");
    }

    private Path crash(String name) throws IOException {
        LogFixture.copyTree(home, root.resolve(name));
        return root.resolve(name);
    }

    private void open(Path directories) {
        home = directories;
        store = LogManager.open(broker());
        store.recover();
    }

    private void attach(StoredLog next) {
        stored = next;
        log = next.attach(this, TopicConfig.of(broker(), TOPIC));
    }

    private BrokerConfig broker() {
        return BrokerConfig.of(Map.of("log.dirs", home.resolve("a") + "," + home.resolve("b")));
    }
}

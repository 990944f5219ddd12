package dev.klamm.log.cleaner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.LogModel;
import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.io.FileOps;
import dev.klamm.record.DecodedRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compaction with crashes and too little memory, compared with a list. Run more with -Dlog.seeds=N. */
class CompactionPropertyTest {
    private static final long DELETE_RETENTION_MS = 1000;
    private static final String[] SETTINGS = {
        "cleanup.policy=compact",
        "segment.bytes=2000",
        "index.interval.bytes=200",
        "min.cleanable.dirty.ratio=0",
        "delete.retention.ms=" + DELETE_RETENTION_MS
    };

    @TempDir
    Path root;

    static LongStream seeds() {
        return LongStream.range(0, Integer.getInteger("log.seeds", 8));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void readersEndUpWithTheSameTable(long seed) throws IOException {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        try (LogFixture fixture = new LogFixture(root, SETTINGS)) {
            LogModel model = new LogModel(fixture, random);
            for (int round = 0; round < 8; round++) {
                write(fixture, model, 30);
                fixture.nowMs += random.nextInt(800);
                // From room for 9 of the 20 keys to room for all.
                List<Path> crashes = cleanAndCopy(fixture, 192 + random.nextInt(400), random.nextInt(40), 1);
                check(fixture, model);
                if (!crashes.isEmpty()) {
                    fixture.continueIn(crashes.get(0));
                    fixture.commit();
                    check(fixture, model);
                }
            }
            checkNewReplica(fixture, model);
            checkNothingRemovableIsLeftInTheEnd(fixture, model);
        }
    }

    @Test
    void aCrashAtAnyStepOfASwapLosesNothing() throws IOException {
        try (LogFixture fixture = new LogFixture(root, SETTINGS)) {
            LogModel model = new LogModel(fixture, new Random(7));
            write(fixture, model, 40);
            new TestCleaner(fixture).clean();
            write(fixture, model, 30);
            fixture.nowMs += DELETE_RETENTION_MS;

            List<Path> crashes = cleanAndCopy(fixture, 1 << 20, 0, Integer.MAX_VALUE);

            assertThat(crashes).hasSizeGreaterThan(10);
            for (Path crash : crashes) {
                fixture.continueIn(crash);
                fixture.commit();
                check(fixture, model);
                assertThat(FileOps.list(fixture.folder()))
                        .noneMatch(file -> file.toString().matches(".*\\.(swap|cleaned|deleted)"));
            }
        }
    }

    private static void write(LogFixture fixture, LogModel model, int batches) throws IOException {
        for (int i = 0; i < batches; i++) {
            model.writeSomething();
        }
        fixture.commit();
    }

    /** Returns what a crash would have left at some steps. */
    private static List<Path> cleanAndCopy(LogFixture fixture, long keyBytes, int firstStep, int count)
            throws IOException {
        List<Path> copies = new ArrayList<>();
        new TestCleaner(fixture, keyBytes) {
            private int step;

            @Override
            public void afterStep() {
                try {
                    if (step++ >= firstStep && copies.size() < count) {
                        copies.add(fixture.copy());
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }.clean();
        return copies;
    }

    private static void check(LogFixture fixture, LogModel model) throws IOException {
        long endOffset = model.batches.get(model.batches.size() - 1).nextOffset();
        long stableOffset = model.firstUndecided(0, endOffset);
        assertThat(fixture.log().endOffset()).isEqualTo(endOffset);
        assertThat(fixture.log().lastStableOffset()).isEqualTo(stableOffset);
        model.checkProducers(fixture.log());

        List<DecodedRecord> written = model.committed(0, stableOffset);
        List<DecodedRecord> left = fixture.committed(0, 300);
        assertThat(written).filteredOn(left::contains).isEqualTo(left);
        assertThat(table(left)).isEqualTo(table(written));
        for (DecodedRecord last : lastOfEachKey(written).values()) {
            if (fixture.nowMs - model.writtenMs.getOrDefault(last.offset(), 0L) < DELETE_RETENTION_MS) {
                assertThat(left).contains(last);
            }
        }
        assertThat(fixture.records())
                .filteredOn(decoded -> decoded.offset() >= stableOffset)
                .isEqualTo(model.records(stableOffset, endOffset));
    }

    private void checkNewReplica(LogFixture leader, LogModel model) throws IOException {
        try (LogFixture follower = new LogFixture(root.resolve("follower"), SETTINGS)) {
            follower.nowMs = leader.nowMs;
            for (RecordBatch batch : leader.batches()) {
                follower.replicate(LogFixture.bytesOf(batch));
            }
            follower.commit();
            check(follower, model);
            new TestCleaner(follower).clean();
            check(follower, model);
        }
    }

    private static void checkNothingRemovableIsLeftInTheEnd(LogFixture fixture, LogModel model) throws IOException {
        model.endAllTransactions();
        fixture.commit();
        fixture.set("max.compaction.lag.ms=1");
        for (int round = 0; round < 3; round++) {
            fixture.nowMs += DELETE_RETENTION_MS;
            fixture.maintain();
            new TestCleaner(fixture).clean();
        }
        check(fixture, model);
        List<DecodedRecord> left = fixture.records();
        assertThat(left).hasSameSizeAs(table(left).keySet());
        List<RecordBatch> batches = fixture.batches();
        long markers = batches.stream().filter(RecordBatch::isControlBatch).count();
        long stillNeeded = fixture.log().activeProducers().size()
                + batches.stream()
                        .filter(batch -> batch.isTransactional() && !batch.isControlBatch())
                        .count();
        assertThat(markers).isLessThanOrEqualTo(stillNeeded);
        assertThat(new TestCleaner(fixture).clean()).as("more to do").isFalse();
    }

    private static Map<String, DecodedRecord> table(List<DecodedRecord> records) {
        Map<String, DecodedRecord> table = lastOfEachKey(records);
        table.values().removeIf(decoded -> decoded.value() == null);
        return table;
    }

    private static Map<String, DecodedRecord> lastOfEachKey(List<DecodedRecord> records) {
        Map<String, DecodedRecord> last = new HashMap<>();
        records.forEach(decoded -> last.put(String.valueOf(decoded.key()), decoded));
        return last;
    }
}

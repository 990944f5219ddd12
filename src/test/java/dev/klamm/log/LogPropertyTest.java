package dev.klamm.log;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.DecodedRecord;
import dev.klamm.record.TestBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random operations on a log, compared with a list after every step. Run more of them with -Dlog.seeds=N. */
class LogPropertyTest {
    private static final int STEPS = 200;

    static LongStream seeds() {
        return LongStream.range(0, Integer.getInteger("log.seeds", 12));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aLogBehavesLikeAList(long seed, @TempDir Path root) throws IOException {
        try (LogFixture fixture = new LogFixture(
                root, "segment.bytes=1500", "index.interval.bytes=200", "retention.ms=-1", "retention.bytes=5000")) {
            Scenario scenario = new Scenario(fixture, new Random(seed * 0x9e3779b97f4a7c15L));
            for (int step = 0; step < STEPS; step++) {
                scenario.step();
                scenario.check();
            }
        }
    }

    private static final class Scenario {
        private final LogFixture fixture;
        private final Random random;
        private final LogModel model;
        /**
         * Markers below this offset were loaded from disk, so they may take effect before the high watermark passes.
         */
        private long loadedOffset;

        Scenario(LogFixture fixture, Random random) {
            this.fixture = fixture;
            this.random = random;
            this.model = new LogModel(fixture, random);
        }

        void step() throws IOException {
            Log log = fixture.log();
            fixture.nowMs += random.nextInt(20);

            switch (random.nextInt(50)) {
                case 0 -> fixture.await(log.flush());
                case 1 -> fixture.store().checkpoint();
                case 2 -> log.beginEpoch(++fixture.leaderEpoch);
                case 3 -> truncate();
                case 4 -> restartCleanly();
                case 5, 6 -> losePower();
                case 7, 8 -> retain();
                case 9 -> log.advanceStartOffset(log.startOffset() + random.nextInt(10));
                case 10, 11, 12, 13, 14 -> log.setHighWatermark(boundaryFrom(log.highWatermark()));
                case 15 -> restartElsewhereRarely();
                default -> model.writeSomething();
            }
        }

        void check() throws IOException {
            Log log = fixture.log();
            long from = between(log.startOffset(), log.endOffset());
            long limit = between(from, log.endOffset());
            checkRead(from, limit, 1 + random.nextInt(800));
            checkTimes(limit);
            checkStableOffset();
            model.checkProducers(log);
            assertThat(fixture.committed(from, 1 + random.nextInt(800)))
                    .isEqualTo(model.committed(from, log.lastStableOffset()));
        }

        private void truncate() {
            long offset = between(
                    Math.max(fixture.log().startOffset(), fixture.log().endOffset() - 40),
                    fixture.log().endOffset());
            fixture.await(fixture.log().truncateTo(offset));
            assertThat(fixture.log().endOffset()).isEqualTo(model.truncateTo(offset));
            loadedOffset = fixture.log().endOffset();
            fixture.leaderEpoch++;
        }

        private void restartElsewhereRarely() {
            if (random.nextInt(4) == 0) {
                long offset = random.nextInt(1000);
                fixture.await(fixture.log().restartAt(offset));
                model.batches.clear();
                assertThat(List.of(fixture.log().startOffset(), fixture.log().endOffset()))
                        .containsOnly(offset);
            }
        }

        private void restartCleanly() {
            List<Long> before = offsets();
            fixture.restart();
            assertThat(offsets()).isEqualTo(before);
            assertThat(fixture.store().stoppedCleanly()).isTrue();
            loadedOffset = fixture.log().endOffset();
        }

        private List<Long> offsets() {
            return List.of(
                    fixture.log().startOffset(),
                    fixture.log().highWatermark(),
                    fixture.log().endOffset());
        }

        private void retain() {
            long startOffset = fixture.log().startOffset();
            fixture.maintain();
            assertThat(fixture.log().startOffset())
                    .isBetween(startOffset, fixture.log().highWatermark());
        }

        /**
         * Each file loses a random part of what was not flushed. Sometimes indexes, snapshots or epochs are lost too.
         */
        private void losePower() throws IOException {
            long flushedOffset = Math.max(
                    fixture.log().flushedOffset(), fixture.files().snapshots().newestOffset());
            long endOffset = fixture.log().endOffset();
            Path copy = fixture.copy();
            Path folder = LogFixture.folderIn(copy);
            for (Path file : LogFixture.files(folder, SegmentNames.LOG)) {
                endOffset = Math.min(endOffset, tear(file, flushedOffset));
            }
            for (String index : SegmentNames.INDEXES) {
                for (Path file : LogFixture.files(folder, index)) {
                    if (SegmentNames.offsetOf(file.getFileName().toString(), index) >= flushedOffset) {
                        truncateFile(file, between(0, Files.size(file)));
                    }
                }
            }
            for (String suffix : List.of("index", SegmentNames.SNAPSHOT, "leader-epoch-checkpoint")) {
                for (Path file : random.nextInt(6) == 0 ? LogFixture.files(folder, suffix) : List.<Path>of()) {
                    Files.delete(file);
                }
            }
            fixture.continueIn(copy);
            model.truncateTo(endOffset);
            if (fixture.log().startOffset() > endOffset) {
                model.batches.clear();
                endOffset = fixture.log().startOffset();
            }
            assertThat(fixture.log().endOffset()).isEqualTo(endOffset).isGreaterThanOrEqualTo(flushedOffset);
            loadedOffset = endOffset;
            fixture.leaderEpoch++;
        }

        /** Returns the first offset that is lost. */
        private long tear(Path segment, long flushedOffset) throws IOException {
            List<RecordBatch> batches = DecodedRecord.batchesIn(ByteBuffer.wrap(Files.readAllBytes(segment)));
            long flushedBytes = batches.stream()
                    .filter(batch -> batch.lastOffset() < flushedOffset)
                    .mapToLong(RecordBatch::sizeInBytes)
                    .sum();
            long keptBytes = random.nextBoolean() ? Files.size(segment) : between(flushedBytes, Files.size(segment));
            truncateFile(segment, keptBytes);
            long position = 0;
            for (RecordBatch batch : batches) {
                position += batch.sizeInBytes();
                if (position > keptBytes) {
                    return batch.baseOffset();
                }
            }
            return Long.MAX_VALUE;
        }

        private void checkRead(long from, long limit, int maxBytes) throws IOException {
            List<RecordBatch> wanted = model.batches.stream()
                    .filter(batch -> batch.lastOffset() >= from && batch.lastOffset() < limit)
                    .toList();
            LogSlice slice = fixture.await(fixture.log().read(from, limit, maxBytes));
            assertThat(slice == null).isEqualTo(wanted.isEmpty());
            if (slice != null) {
                assertThat(slice.sizeBytes())
                        .isLessThanOrEqualTo(Math.max(maxBytes, wanted.get(0).sizeInBytes()));
                assertThat(slice.firstBatchBytes()).isEqualTo(wanted.get(0).sizeInBytes());
                List<RecordBatch> read = DecodedRecord.batchesIn(LogFixture.take(slice));
                assertThat(read).isNotEmpty().isEqualTo(wanted.subList(0, Math.min(read.size(), wanted.size())));
                assertThat(fixture.log().epochAt(from)).isEqualTo(wanted.get(0).partitionLeaderEpoch());
            }
        }

        /** Markers have a timestamp too, which is earlier than those searched for here. */
        private void checkTimes(long limit) {
            List<DecodedRecord> records = model.records(fixture.log().startOffset(), limit);
            long timeMs = between(TestBatch.T0 + 1, fixture.nowMs + 1);
            assertThat(fixture.await(fixture.log().offsetForTimestamp(timeMs, limit))
                            .offset())
                    .isEqualTo(firstAtOrAfter(records, timeMs));
            long maxMs = records.stream()
                    .max(Comparator.comparingLong(DecodedRecord::timestamp))
                    .map(DecodedRecord::timestamp)
                    .orElse(-1L);
            if (maxMs > TestBatch.T0) {
                assertThat(fixture.await(fixture.log().offsetOfMaxTimestamp(limit))
                                .offset())
                        .isEqualTo(firstAtOrAfter(records, maxMs));
            }
        }

        /** A transaction that began below the start offset may or may not be remembered. */
        private void checkStableOffset() {
            Log log = fixture.log();
            long least = model.firstUndecided(0, log.highWatermark());
            long most = model.firstUndecided(log.startOffset(), Math.max(loadedOffset, log.highWatermark()));
            assertThat(log.lastStableOffset())
                    .isBetween(
                            Math.max(least, log.startOffset()),
                            Math.max(Math.min(most, log.highWatermark()), log.startOffset()));
        }

        private long boundaryFrom(long offset) {
            List<RecordBatch> later = model.batches.stream()
                    .filter(batch -> batch.lastOffset() >= offset)
                    .toList();
            return later.isEmpty()
                    ? offset
                    : later.get(random.nextInt(later.size())).nextOffset();
        }

        private long between(long least, long most) {
            return least + random.nextLong(most - least + 1);
        }

        private static long firstAtOrAfter(List<DecodedRecord> records, long timeMs) {
            return records.stream()
                    .filter(decoded -> decoded.timestamp() >= timeMs)
                    .mapToLong(DecodedRecord::offset)
                    .findFirst()
                    .orElse(-1);
        }

        private static void truncateFile(Path file, long sizeBytes) throws IOException {
            try (FileChannel channel = FileChannel.open(file, WRITE)) {
                channel.truncate(sizeBytes);
            }
        }
    }
}

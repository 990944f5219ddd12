package dev.klamm.log.dir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.files.EndOffsetFile;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.DecodedRecord;
import dev.klamm.record.TestBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecoveryTest {
    private static final int BATCH_BYTES = TestBatch.of("k=v").build().remaining();

    private LogFixture fixture;

    /** A segment holds ten batches. */
    @BeforeEach
    void open(@TempDir Path root) {
        fixture = new LogFixture(root, "segment.bytes=" + 10 * BATCH_BYTES, "index.interval.bytes=100");
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void aTornTailIsTruncatedAtTheLastWholeBatchWhereverItIsTorn() throws IOException {
        write(3);
        flush();
        write(2);
        byte[] whole = Files.readAllBytes(segment(fixture.folder(), 0));

        for (int keptBytes = 4 * BATCH_BYTES; keptBytes < whole.length; keptBytes++) {
            Path crash = fixture.copy();
            Files.write(segment(LogFixture.folderIn(crash), 0), Arrays.copyOf(whole, keptBytes));
            fixture.continueIn(crash);

            assertThat(segment(fixture.folder(), 0)).hasSize(4L * BATCH_BYTES);
            assertThat(fixture.append(TestBatch.of("k=v")).baseOffset()).isEqualTo(4);
        }
    }

    @Test
    void zerosOrAWrongByteInTheUnflushedTailEndTheLogThere() throws IOException {
        write(5);
        Path zeros = fixture.copy();
        Path flipped = fixture.copy();
        Path file = segment(LogFixture.folderIn(zeros), 0);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 4096));
        flip(segment(LogFixture.folderIn(flipped), 0), 3 * BATCH_BYTES - 1);

        fixture.continueIn(zeros);
        assertThat(fixture.records()).hasSize(5);
        fixture.continueIn(flipped);
        assertThat(fixture.records()).hasSize(2);
    }

    @Test
    void committedSegmentsAfterAnUnflushedFlawAreSetAside() throws IOException {
        write(25);
        Path uncommitted = fixture.copy();
        fixture.commit();
        fixture.store().checkpoint();
        Path committed = fixture.copy();
        byte[] second = Files.readAllBytes(segment(fixture.folder(), 10));

        for (Path crash : List.of(uncommitted, committed)) {
            flip(segment(LogFixture.folderIn(crash), 0), 3 * BATCH_BYTES - 1);
            fixture.continueIn(crash);
            assertThat(fixture.records()).hasSize(2);
        }

        assertThat(StrayFolder.listIn(uncommitted)).isEmpty();
        assertThat(segment(StrayFolder.listIn(committed).get(0).path(), 10)).hasBinaryContent(second);
    }

    @Test
    void damageBeforeTheFlushedPointIsReportedAndKeptUntilAnOperatorAcceptsTheLoss() throws IOException {
        write(5);
        flush();
        Path crash = fixture.copy();
        Path file = segment(LogFixture.folderIn(crash), 0);
        flip(file, 3 * BATCH_BYTES - 1);
        byte[] damaged = Files.readAllBytes(file);

        fixture.continueIn(crash);
        fixture.restart();

        assertThat(fixture.store().logs()).isEmpty();
        assertThat(fixture.store().damaged().get(LogFixture.PARTITION))
                .contains(
                        file + " is damaged at byte " + 2 * BATCH_BYTES,
                        "Nothing was truncated",
                        LogRecovery.ACCEPT_LOSS);
        assertThat(file).hasBinaryContent(damaged);

        Files.createFile(fixture.folder().resolve(LogRecovery.ACCEPT_LOSS));
        fixture.restart();

        assertThat(fixture.records()).hasSize(2);
        assertThat(StrayFolder.listIn(crash).get(0).path().resolve("cut-2.bytes"))
                .hasBinaryContent(Arrays.copyOfRange(damaged, 2 * BATCH_BYTES, damaged.length));
        assertThat(fixture.folder().resolve(LogRecovery.ACCEPT_LOSS)).doesNotExist();
    }

    @Test
    void aFlushedSegmentThatIsCutShortOrGoneIsDamage() throws IOException {
        write(25);
        flush();
        Path cutShort = fixture.copy();
        Path gone = fixture.copy();
        Path file = segment(LogFixture.folderIn(cutShort), 0);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 5 * BATCH_BYTES + 1));
        Files.delete(segment(LogFixture.folderIn(gone), 20));

        fixture.continueIn(cutShort);
        assertThat(fixture.log().damage()).containsExactly(new OffsetSpan(0, 10));
        assertThat(fixture.store().intactIncarnation()).isEmpty();
        fixture.continueIn(gone);
        assertThat(fixture.store().damaged()).containsOnlyKeys(LogFixture.PARTITION);
    }

    @ParameterizedTest
    @CsvSource({"0, 10", "10, 20", "20, 25"})
    void aSegmentThatIsGoneWithAllItsFilesIsMissedAtEveryLaterStart(long base, long end) throws IOException {
        fixture.finalized = true;
        write(25);
        fixture.close();
        Files.delete(segment(fixture.folder(), base));
        SegmentNames.deleteIndexes(fixture.folder(), base, "");

        for (int start = 0; start < 2; start++) {
            fixture.restart();
            assertThat(fixture.log().damage()).containsExactly(new OffsetSpan(base, end));
            assertThat(List.of(fixture.log().startOffset(), fixture.log().endOffset()))
                    .containsExactly(0L, 25L);
        }
    }

    @Test
    void aGapThatKafkasCompactionMayHaveLeftIsDamageOnlyIfItsIndexesRemain() throws IOException {
        write(25);
        fixture.close();
        Files.delete(segment(fixture.folder(), 10));
        Path withIndexes = fixture.copy();
        SegmentNames.deleteIndexes(fixture.folder(), 10, "");

        fixture.restart();
        assertThat(fixture.records()).hasSize(15);
        fixture.continueIn(withIndexes);
        assertThat(fixture.log().damage()).containsExactly(new OffsetSpan(10, 20));
    }

    @Test
    void aSegmentThatIsEmptiedIsMissedByItsIndexesAlone() throws IOException {
        write(25);
        fixture.close();
        Files.write(segment(fixture.folder(), 10), new byte[0]);

        fixture.restart();

        assertThat(fixture.log().damage()).containsExactly(new OffsetSpan(10, 20));
    }

    @Test
    void aLoweredOffsetInASegmentsLastBatchDoesNotShortenTheLog() throws IOException {
        fixture.set("index.interval.bytes=1");
        write(25);
        fixture.close();
        flip(segment(fixture.folder(), 10), 9 * BATCH_BYTES + Long.BYTES - 1);

        fixture.restart();

        assertThat(fixture.log().damage()).containsExactly(new OffsetSpan(10, 20));
    }

    @Test
    void epochsThatFallAsInSomeOfKafkasLogsAreNoDamage() throws IOException {
        for (int epoch : List.of(0, 5, 5, 0, 0)) {
            fixture.leaderEpoch = epoch;
            write(1);
        }
        fixture.restart();

        for (int offset = 0; offset < 5; offset++) {
            LogFixture.take(fixture.await(fixture.log().read(offset, 5, 1)));
        }
        assertThat(fixture.files().damage().isEmpty()).isTrue();
    }

    @Test
    void aChangedDigitInACheckpointDeletesNothing() throws IOException {
        fixture.finalized = true;
        write(25);
        fixture.commit();
        fixture.log().advanceStartOffset(1);
        fixture.store().beginIncarnation(42);
        fixture.close();
        Path startOffsets = fixture.folder().resolveSibling("log-start-offset-checkpoint");
        Files.writeString(startOffsets, Files.readString(startOffsets).replace("t 0 1", "t 0 9"));

        fixture.restart();

        assertThat(fixture.log().startOffset()).isZero();
        assertThat(fixture.store().intactIncarnation()).isEmpty();
    }

    @Test
    void aChangedDigitInTheLeaderEpochsIsCorrectedFromTheBatches() throws IOException {
        fixture.finalized = true;
        write(5);
        fixture.leaderEpoch = 2;
        write(20);
        fixture.close();
        Path epochs = fixture.folder().resolve("leader-epoch-checkpoint");
        Files.writeString(epochs, Files.readString(epochs).replace("2 5", "6 5"));

        fixture.restart();

        assertThat(fixture.log().lastBatchEpoch()).isEqualTo(2);
    }

    @Test
    void recoveryDoesNotReadTheRecordsOfFlushedSegments() throws IOException {
        write(25);
        flush();
        write(2);
        Path crash = fixture.copy();
        // If recovery read these bytes, it would report the log as damaged.
        flip(segment(LogFixture.folderIn(crash), 0), BATCH_BYTES - 1);
        flip(segment(LogFixture.folderIn(crash), 10), BATCH_BYTES - 1);

        fixture.continueIn(crash);

        assertThat(fixture.log().endOffset()).isEqualTo(27);
    }

    @Test
    void garbledIndexesAndSnapshotsAreRebuilt() throws IOException {
        for (int i = 0; i < 25; i++) {
            fixture.append(new TestBatch().at(TestBatch.T0 + i).and("k=v").from(7, 0, i));
        }
        fixture.close();
        for (String suffix : List.of("index", SegmentNames.SNAPSHOT)) {
            for (Path file : LogFixture.files(fixture.folder(), suffix)) {
                byte[] garbage = Files.readAllBytes(file);
                Arrays.fill(garbage, (byte) 0x17);
                Files.write(file, garbage);
            }
        }

        fixture.restart();

        assertThat(fixture.records()).hasSize(25);
        assertThat(fixture.await(fixture.log().offsetForTimestamp(TestBatch.T0 + 13, 25))
                        .offset())
                .isEqualTo(13);
        assertThat(fixture.append(TestBatch.of("k=v").from(7, 0, 22)).baseOffset())
                .isEqualTo(22);
    }

    @Test
    void aTornTransactionIndexOfAFlushedSegmentIsRebuilt() throws IOException {
        fixture.append(TestBatch.of("k=aborted").from(7, 0, 0).transactional());
        fixture.end(7, 0, false);
        write(20);
        fixture.commit();
        fixture.close();
        Path index = SegmentNames.of(fixture.folder(), 0, SegmentNames.TRANSACTION_INDEX);
        byte[] whole = Files.readAllBytes(index);
        Files.write(index, Arrays.copyOf(whole, 20));

        fixture.restart();

        assertThat(fixture.committed()).hasSize(20);
        assertThat(index).hasBinaryContent(whole);
    }

    @Test
    void aTransactionIndexThatAloneIsLostIsRebuilt() throws IOException {
        for (int sequence = 0; sequence < 3; sequence++) {
            write(sequence == 0 ? 0 : 10);
            fixture.append(TestBatch.of("k=aborted").from(7, 0, sequence).transactional());
            fixture.end(7, 0, false);
        }
        fixture.commit();
        fixture.restart();
        List<Path> indexes = LogFixture.files(fixture.folder(), SegmentNames.TRANSACTION_INDEX);
        assertThat(indexes).hasSize(3);

        for (Path index : indexes) {
            fixture.close();
            Files.delete(index);
            fixture.restart();

            assertThat(fixture.committed()).hasSize(20);
        }
    }

    @Test
    void aCleanStopProvesNothingOnceKafkaHasRunAndLostPower() throws IOException {
        fixture.store().beginIncarnation(42);
        write(5);
        fixture.close();
        assertThat(intactIncarnationOnBoot(1)).hasValue(42);

        Files.delete(fixture.folder().resolveSibling(".kafka_cleanshutdown"));

        assertThat(intactIncarnationOnBoot(2)).isEmpty();
    }

    @Test
    void aKilledIncarnationCountsAsIntactUnlessItsFilesHaveShrunk() throws IOException {
        fixture.store().beginIncarnation(42);
        write(5);
        Path killed = fixture.copy();
        Path shrunk = fixture.copy();
        Path file = segment(LogFixture.folderIn(shrunk), 0);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 4 * BATCH_BYTES));

        fixture.continueIn(killed);
        assertThat(fixture.store().intactIncarnation().isPresent())
                .isEqualTo(EndOffsetFile.currentBoot() != EndOffsetFile.UNKNOWN_BOOT);
        fixture.continueIn(shrunk);
        assertThat(fixture.store().intactIncarnation()).isEmpty();
    }

    @Test
    void aSliceKeepsItsBytesThroughATruncation() throws IOException {
        write(5);
        LogSlice sending = fixture.await(fixture.log().read(0, 5, 1 << 20));
        byte[] before = Files.readAllBytes(segment(fixture.folder(), 0));

        fixture.await(fixture.log().truncateTo(2));
        fixture.append(TestBatch.of("k=other"));

        assertThat(LogFixture.take(sending)).isEqualTo(ByteBuffer.wrap(before));
        assertThat(DecodedRecord.brief(fixture.records())).containsExactly("0:k=v", "1:k=v", "2:k=other");
    }

    private OptionalLong intactIncarnationOnBoot(long boot) {
        try (LogManager store = LogManager.open(fixture.broker(), boot)) {
            store.recover();
            return store.intactIncarnation();
        }
    }

    private void write(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            fixture.append(TestBatch.of("k=v"));
        }
    }

    private void flush() {
        fixture.runAllTasks();
        fixture.await(fixture.log().flush());
        fixture.store().checkpoint();
    }

    private static Path segment(Path folder, long baseOffset) {
        return SegmentNames.of(folder, baseOffset, SegmentNames.LOG);
    }

    private static void flip(Path file, int position) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[position] ^= 1;
        Files.write(file, bytes);
    }
}

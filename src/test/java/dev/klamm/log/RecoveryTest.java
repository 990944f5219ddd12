package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;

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

class RecoveryTest {
    private static final int BATCH_BYTES = TestBatch.of("k=v").build().remaining();

    private LogRig rig;

    /** A segment holds ten batches. */
    @BeforeEach
    void open(@TempDir Path root) {
        rig = new LogRig(root, "segment.bytes=" + 10 * BATCH_BYTES, "index.interval.bytes=100");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aTornTailIsCutAtTheLastWholeBatchWhereverItIsTorn() throws IOException {
        write(3);
        flush();
        write(2);
        byte[] whole = Files.readAllBytes(segment(rig.folder(), 0));

        for (int keptBytes = 4 * BATCH_BYTES; keptBytes < whole.length; keptBytes++) {
            Path crash = rig.copy();
            Files.write(segment(LogRig.folderIn(crash), 0), Arrays.copyOf(whole, keptBytes));
            rig.continueIn(crash);

            assertThat(segment(rig.folder(), 0)).hasSize(4L * BATCH_BYTES);
            assertThat(rig.append(TestBatch.of("k=v")).baseOffset()).isEqualTo(4);
        }
    }

    @Test
    void zerosOrAWrongByteInTheUnflushedTailEndTheLogThere() throws IOException {
        write(5);
        Path zeros = rig.copy();
        Path flipped = rig.copy();
        Path file = segment(LogRig.folderIn(zeros), 0);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 4096));
        flip(segment(LogRig.folderIn(flipped), 0), 3 * BATCH_BYTES - 1);

        rig.continueIn(zeros);
        assertThat(rig.records()).hasSize(5);
        rig.continueIn(flipped);
        assertThat(rig.records()).hasSize(2);
    }

    @Test
    void committedSegmentsAfterAnUnflushedFlawAreSetAside() throws IOException {
        write(25);
        Path uncommitted = rig.copy();
        rig.commit();
        rig.store().checkpoint();
        Path committed = rig.copy();
        byte[] second = Files.readAllBytes(segment(rig.folder(), 10));

        for (Path crash : List.of(uncommitted, committed)) {
            flip(segment(LogRig.folderIn(crash), 0), 3 * BATCH_BYTES - 1);
            rig.continueIn(crash);
            assertThat(rig.records()).hasSize(2);
        }

        assertThat(StrayFolder.listIn(uncommitted)).isEmpty();
        assertThat(segment(StrayFolder.listIn(committed).get(0).path(), 10)).hasBinaryContent(second);
    }

    @Test
    void damageBeforeTheFlushedPointIsReportedAndKeptUntilAnOperatorAcceptsTheLoss() throws IOException {
        write(5);
        flush();
        Path crash = rig.copy();
        Path file = segment(LogRig.folderIn(crash), 0);
        flip(file, 3 * BATCH_BYTES - 1);
        byte[] damaged = Files.readAllBytes(file);

        rig.continueIn(crash);
        rig.restart();

        assertThat(rig.store().logs()).isEmpty();
        assertThat(rig.store().damaged().get(LogRig.PARTITION))
                .contains(file + " is damaged at byte " + 2 * BATCH_BYTES, "Nothing was cut", LogRecovery.ACCEPT_LOSS);
        assertThat(file).hasBinaryContent(damaged);

        Files.createFile(rig.folder().resolve(LogRecovery.ACCEPT_LOSS));
        rig.restart();

        assertThat(rig.records()).hasSize(2);
        assertThat(StrayFolder.listIn(crash).get(0).path().resolve("cut-2.bytes"))
                .hasBinaryContent(Arrays.copyOfRange(damaged, 2 * BATCH_BYTES, damaged.length));
        assertThat(rig.folder().resolve(LogRecovery.ACCEPT_LOSS)).doesNotExist();
    }

    @Test
    void aFlushedSegmentThatIsCutShortOrGoneIsDamage() throws IOException {
        write(25);
        flush();
        Path cutShort = rig.copy();
        Path gone = rig.copy();
        Path file = segment(LogRig.folderIn(cutShort), 0);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 5 * BATCH_BYTES + 1));
        Files.delete(segment(LogRig.folderIn(gone), 20));

        for (Path crash : List.of(cutShort, gone)) {
            rig.continueIn(crash);
            assertThat(rig.store().damaged()).containsOnlyKeys(LogRig.PARTITION);
        }
    }

    @Test
    void recoveryDoesNotReadTheRecordsOfFlushedSegments() throws IOException {
        write(25);
        flush();
        write(2);
        Path crash = rig.copy();
        // Had it read these, it would have called the log damaged.
        flip(segment(LogRig.folderIn(crash), 0), BATCH_BYTES - 1);
        flip(segment(LogRig.folderIn(crash), 10), BATCH_BYTES - 1);

        rig.continueIn(crash);

        assertThat(rig.log().endOffset()).isEqualTo(27);
    }

    @Test
    void garbledIndexesAndSnapshotsAreRebuilt() throws IOException {
        for (int i = 0; i < 25; i++) {
            rig.append(new TestBatch().at(TestBatch.T0 + i).and("k=v").from(7, 0, i));
        }
        rig.close();
        for (String suffix : List.of("index", SegmentNames.SNAPSHOT)) {
            for (Path file : LogRig.files(rig.folder(), suffix)) {
                byte[] garbage = Files.readAllBytes(file);
                Arrays.fill(garbage, (byte) 0x17);
                Files.write(file, garbage);
            }
        }

        rig.restart();

        assertThat(rig.records()).hasSize(25);
        assertThat(rig.await(rig.log().offsetForTimestamp(TestBatch.T0 + 13, 25))
                        .offset())
                .isEqualTo(13);
        assertThat(rig.append(TestBatch.of("k=v").from(7, 0, 22)).baseOffset()).isEqualTo(22);
    }

    @Test
    void aTornTransactionIndexOfAFlushedSegmentIsRebuilt() throws IOException {
        rig.append(TestBatch.of("k=aborted").from(7, 0, 0).transactional());
        rig.end(7, 0, false);
        write(20);
        rig.commit();
        rig.close();
        Path index = SegmentNames.of(rig.folder(), 0, SegmentNames.TRANSACTION_INDEX);
        byte[] whole = Files.readAllBytes(index);
        Files.write(index, Arrays.copyOf(whole, 20));

        rig.restart();

        assertThat(rig.committed()).hasSize(20);
        assertThat(index).hasBinaryContent(whole);
    }

    @Test
    void aTransactionIndexThatAloneIsLostIsRebuilt() throws IOException {
        for (int sequence = 0; sequence < 3; sequence++) {
            write(sequence == 0 ? 0 : 10);
            rig.append(TestBatch.of("k=aborted").from(7, 0, sequence).transactional());
            rig.end(7, 0, false);
        }
        rig.commit();
        rig.restart();
        List<Path> indexes = LogRig.files(rig.folder(), SegmentNames.TRANSACTION_INDEX);
        assertThat(indexes).hasSize(3);

        for (Path index : indexes) {
            rig.close();
            Files.delete(index);
            rig.restart();

            assertThat(rig.committed()).hasSize(20);
        }
    }

    @Test
    void aCleanStopVouchesForNothingOnceKafkaHasRunAndLostPower() throws IOException {
        rig.store().beginLife(42);
        write(5);
        rig.close();
        assertThat(vouchedLifeOnBoot(1)).hasValue(42);

        Files.delete(rig.folder().resolveSibling(".kafka_cleanshutdown"));

        assertThat(vouchedLifeOnBoot(2)).isEmpty();
    }

    @Test
    void aKilledProcessIsVouchedForUnlessItsFilesHaveShrunk() throws IOException {
        rig.store().beginLife(42);
        write(5);
        Path killed = rig.copy();
        Path shrunk = rig.copy();
        Path file = segment(LogRig.folderIn(shrunk), 0);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 4 * BATCH_BYTES));

        rig.continueIn(killed);
        assertThat(rig.store().vouchedLife().isPresent()).isEqualTo(Ledger.currentBoot() != Ledger.UNKNOWN_BOOT);
        rig.continueIn(shrunk);
        assertThat(rig.store().vouchedLife()).isEmpty();
    }

    @Test
    void aSliceKeepsItsBytesThroughATruncation() throws IOException {
        write(5);
        LogSlice sending = rig.await(rig.log().read(0, 5, 1 << 20));
        byte[] before = Files.readAllBytes(segment(rig.folder(), 0));

        rig.await(rig.log().truncateTo(2));
        rig.append(TestBatch.of("k=other"));

        assertThat(LogRig.take(sending)).isEqualTo(ByteBuffer.wrap(before));
        assertThat(Seen.brief(rig.records())).containsExactly("0:k=v", "1:k=v", "2:k=other");
    }

    private OptionalLong vouchedLifeOnBoot(long boot) {
        try (LogStore store = LogStore.open(rig.broker(), boot)) {
            store.recover();
            return store.vouchedLife();
        }
    }

    private void write(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            rig.append(TestBatch.of("k=v"));
        }
    }

    private void flush() {
        rig.runAllTasks();
        rig.await(rig.log().flush());
        rig.store().checkpoint();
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

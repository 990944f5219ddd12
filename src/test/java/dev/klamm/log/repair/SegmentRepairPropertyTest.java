package dev.klamm.log.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.repair.SegmentRewrite.Patch;
import dev.klamm.log.segment.Segment;
import dev.klamm.record.Batches;
import dev.klamm.record.DecodedRecord;
import dev.klamm.record.TestBatch;
import dev.klamm.testing.FileFault;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Spoils a random place of a random log. No read may return a wrong batch, and a repair must restore every byte. */
class SegmentRepairPropertyTest {
    private static final int SEEDS = Integer.getInteger("klamm.repair.seeds", 50);
    /** The offset, the length and the epoch, which no checksum covers, with the format and the checksum itself. */
    private static final int UNCHECKED_BYTES = 21;

    @TempDir
    Path root;

    private Random random;
    private LogFixture fixture;
    private List<ByteBuffer> written;
    private List<String> committed;

    static IntStream seeds() {
        return IntStream.range(0, SEEDS);
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void damagedRecordsAreNeverServedAndAreReplaced(int seed) throws IOException {
        writeRandomLog(seed);
        boolean whileStopped = random.nextBoolean();
        Segment victim = pick(fixture.files().segments().stream()
                .filter(each -> each.sizeBytes() > 0)
                .toList());
        if (whileStopped) {
            fixture.close();
        }
        if (random.nextInt(3) == 0) {
            FileFault.FLIP.apply(victim.path(), pick(batchPositions(victim)) + random.nextInt(UNCHECKED_BYTES), random);
        } else {
            pick(List.of(FileFault.values())).apply(victim.path(), random);
        }
        if (whileStopped) {
            fixture.restart();
        }

        assertNoReadIsWrong();
        assertThat(repairAll()).as("segments repaired").isPositive();

        assertWhole();
        fixture.restart();
        assertWhole();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aSpoiledIndexIsRebuilt(int seed) throws IOException {
        writeRandomLog(seed);
        List<Path> indexes = new ArrayList<>(LogFixture.files(fixture.folder(), "index"));
        indexes.removeIf(file -> file.toFile().length() == 0);
        boolean whileStopped = random.nextBoolean();
        if (whileStopped) {
            fixture.close();
        }
        pick(List.of(FileFault.values())).apply(pick(indexes), random);
        if (whileStopped) {
            fixture.restart();
        }

        repairAll();

        assertWhole();
    }

    /** Ends with a restart, so that all is on disk. */
    private void writeRandomLog(int seed) throws IOException {
        random = new Random(seed);
        fixture = new LogFixture(root, "segment.bytes=" + (500 + random.nextInt(9000)), "index.interval.bytes=300");
        fixture.finalized = true;
        int[] sequences = new int[3];
        boolean[] open = new boolean[sequences.length];
        for (int step = 0; step < 80; step++) {
            int producer = random.nextInt(sequences.length + 1);
            TestBatch batch = new TestBatch().at(TestBatch.T0 + random.nextInt(1000));
            int count = 1 + random.nextInt(3);
            IntStream.range(0, count).forEach(index -> batch.record("k", "v".repeat(random.nextInt(60))));
            fixture.leaderEpoch = step / 10;
            if (producer == sequences.length) {
                fixture.append(batch);
            } else if (open[producer] && random.nextInt(3) == 0) {
                fixture.end(producer, 0, random.nextBoolean());
                open[producer] = false;
            } else {
                fixture.append(batch.from(producer, 0, sequences[producer]).transactional());
                sequences[producer] += count;
                open[producer] = true;
            }
        }
        for (int producer = 0; producer < open.length; producer++) {
            fixture.end(producer, 0, random.nextBoolean());
        }
        fixture.commit();
        fixture.restart();
        written = fixture.batches().stream().map(LogFixture::bytesOf).toList();
        committed = fixture.committed();
        assertThat(repairAll())
                .as("segments of an intact log that seem damaged")
                .isZero();
    }

    /** From each batch on, a read is refused or gives the written bytes. */
    private void assertNoReadIsWrong() throws IOException {
        for (int first = 0; first < written.size(); first++) {
            LogSlice slice;
            try {
                long offset = Batches.lastOffset(written.get(first))
                        - random.nextInt(Batches.recordCount(written.get(first)));
                slice = fixture.await(fixture.log().read(offset, Long.MAX_VALUE, 1 + random.nextInt(2000)));
            } catch (KafkaStorageException refused) {
                assertThat(fixture.files().damage().isEmpty())
                        .as("no repair is asked for")
                        .isFalse();
                continue;
            }
            List<ByteBuffer> read = DecodedRecord.batchesIn(LogFixture.take(slice)).stream()
                    .map(LogFixture::bytesOf)
                    .toList();
            assertThat(read).isNotEmpty().isEqualTo(written.subList(first, first + read.size()));
        }
        assertThat(fixture.store().isOffline(fixture.stored())).isFalse();
    }

    private int repairAll() throws IOException {
        LogFiles files = fixture.files();
        int repaired = 0;
        for (int index = 0; index < files.segments().size(); index++) {
            Segment segment = files.segments().get(index);
            if (check(segment).isIntact()) {
                files.damage().forgetIf(segment::equals);
                continue;
            }
            fixture.await(fixture.log().integrity().seal(segment, fixture.nowMs));
            fixture.runAllTasks();
            try (var rewrite = new SegmentRewrite(files, fixture.log().config(), check(segment), bytes -> {})) {
                rewrite.write(this::firstBatchOf);
                assertThat(fixture.await(fixture.log().integrity().change(rewrite::swapIn)))
                        .isTrue();
            }
            repaired++;
        }
        files.damage().store();
        return repaired;
    }

    private SegmentFindings check(Segment segment) throws IOException {
        return new SegmentChecker(fixture.files(), bytes -> {}).check(segment);
    }

    private Patch firstBatchOf(OffsetSpan span, boolean inTransaction) {
        ByteBuffer batch = written.stream()
                .filter(each -> Batches.baseOffset(each) == span.startOffset())
                .findAny()
                .orElseThrow();
        return new Patch(batch.duplicate(), Batches.lastOffset(batch) + 1, false, 0, 0);
    }

    private void assertWhole() throws IOException {
        assertThat(fixture.files().damage().isEmpty()).isTrue();
        assertThat(fixture.batches()).map(LogFixture::bytesOf).isEqualTo(written);
        assertThat(DecodedRecord.brief(fixture.committed(0, 1))).isEqualTo(committed);
        assertThat(repairAll()).as("segments that are still damaged").isZero();
    }

    private List<Integer> batchPositions(Segment segment) throws IOException {
        List<Integer> positions = new ArrayList<>();
        int position = 0;
        for (RecordBatch batch : DecodedRecord.batchesIn(ByteBuffer.wrap(Files.readAllBytes(segment.path())))) {
            positions.add(position);
            position += batch.sizeInBytes();
        }
        return positions;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}

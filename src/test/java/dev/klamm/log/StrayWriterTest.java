package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Run more random logs with -Dlog.seeds=N. */
class StrayWriterTest {
    private static final String SMALL_SEGMENTS = "segment.bytes=500";

    @TempDir
    Path root;

    static LongStream seeds() {
        return LongStream.range(0, Integer.getInteger("log.seeds", 12));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void exactlyWhatIsCutIsKeptWhateverTheLogDoesNextAndWhereverItCrashes(long seed) throws IOException {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        try (LogRig rig = new LogRig(root, SMALL_SEGMENTS, "index.interval.bytes=100")) {
            rig.store().stamp("cluster", 1);
            for (int round = 0; round < 4; round++) {
                append(rig, 1 + random.nextInt(25), random);
                List<Seen> before = rig.records();
                List<Long> bases = rig.segmentBases();
                long offset = random.nextBoolean()
                        ? bases.get(random.nextInt(bases.size()))
                        : random.nextLong(rig.log().endOffset());

                rig.await(rig.log().setAsideFrom(offset));
                if (random.nextInt(3) == 0) {
                    rig.continueIn(rig.copy());
                }
                assertThat(rig.records()).isEqualTo(before);
                rig.await(rig.log().truncateTo(offset));
                int leftCount = rig.records().size();
                append(rig, 1 + random.nextInt(10), random);
                if (random.nextBoolean()) {
                    rig.continueIn(rig.copy());
                }

                StrayFolder stray = onlyStray(rig);
                assertThat(recordsIn(stray)).isEqualTo(before.subList(leftCount, before.size()));
                assertThat(rig.records().subList(0, leftCount)).isEqualTo(before.subList(0, leftCount));
                stray.remove();
                rig.store().inspect();
            }
        }
    }

    @Test
    void wholeSegmentsAreNotCopiedAndNeedNoRoom() throws IOException {
        try (LogRig rig = new LogRig(root, SMALL_SEGMENTS)) {
            append(rig, 30, new Random(1));
            fillTheDisk(rig);
            List<Seen> before = rig.records();

            rig.await(rig.log().setAsideFrom(0));

            for (Path segment : LogRig.files(rig.folder(), SegmentNames.LOG)) {
                assertThat(Files.isSameFile(segment, onlyStray(rig).path().resolve(segment.getFileName())))
                        .isTrue();
            }
            rig.await(rig.log().restartAt(1000));
            assertThat(recordsIn(onlyStray(rig))).isEqualTo(before);
            assertThat(PartitionFolder.readTopicId(onlyStray(rig).path()))
                    .isEqualTo(rig.log().topicId());
        }
    }

    @Test
    void aLinkedSegmentStaysWholeWhenTheLogIsCutOnlyAfterARestart() throws IOException {
        try (LogRig rig = new LogRig(root, SMALL_SEGMENTS)) {
            append(rig, 30, new Random(1));
            List<Seen> before = rig.records();
            rig.await(rig.log().setAsideFrom(0));

            rig.restart();
            rig.await(rig.log().truncateTo(0));

            assertThat(rig.records()).isEmpty();
            assertThat(recordsIn(onlyStray(rig))).isEqualTo(before);
        }
    }

    @Test
    void aDiskWithNoRoomForTheCopyRefusesAndStaysOnline() throws IOException {
        try (LogRig rig = new LogRig(root)) {
            rig.append(TestBatch.of("a=1"));
            rig.append(TestBatch.of("b=2"));
            fillTheDisk(rig);

            Future<Void> kept = rig.log().setAsideFrom(1);
            rig.runAllTasks();

            assertThat(kept.cause()).isInstanceOf(KafkaStorageException.class);
            assertThat(rig.store().hasOnlineDirectory()).isTrue();
            assertThat(rig.records()).hasSize(2);
            assertThat(StrayFolder.listIn(directoryOf(rig))).isEmpty();
        }
    }

    @Test
    void aCrashWhileTheFolderIsFilledLeavesTheLogWholeAndNothingElse() throws IOException {
        try (LogRig rig = new LogRig(root, SMALL_SEGMENTS)) {
            append(rig, 20, new Random(1));
            List<Seen> before = rig.records();
            List<Path> crashes = new ArrayList<>();

            StrayWriter.write(rig.files().directory(), LogRig.PARTITION, Uuid.randomUuid(), stray -> {
                for (Path segment : LogRig.files(rig.folder(), SegmentNames.LOG)) {
                    stray.addWhole(segment);
                    crashes.add(rig.copy());
                }
            });

            assertThat(crashes).hasSizeGreaterThan(2);
            for (Path crash : crashes) {
                rig.continueIn(crash);
                assertThat(rig.records()).isEqualTo(before);
                await().untilAsserted(() -> assertThat(Disks.list(crash))
                        .filteredOn(Files::isDirectory)
                        .containsExactly(rig.folder()));
            }
        }
    }

    @Test
    void aStrayFolderIsFoundAfterARestartAndForgottenOnceItIsRemoved() throws IOException {
        try (LogRig rig = new LogRig(root)) {
            rig.append(TestBatch.of("a=1"));
            rig.await(rig.log().setAsideFrom(0));
            rig.store().stamp("cluster", 1);
            rig.restart();

            StrayFolder stray = onlyStray(rig);
            assertThat(stray.partitionName()).isEqualTo("t-0");
            assertThat(stray.sizeBytes()).isGreaterThan(rig.log().sizeBytes());
            stray.remove();
            rig.store().inspect();

            assertThat(rig.store().straysIn(directoryOf(rig))).isEmpty();
            assertThat(rig.records()).hasSize(1);
        }
    }

    private static void append(LogRig rig, int batches, Random random) throws IOException {
        for (int i = 0; i < batches; i++) {
            TestBatch batch = TestBatch.of("k=" + random.nextInt());
            rig.append(random.nextBoolean() ? batch : batch.and("l=" + random.nextInt()));
        }
    }

    private static void fillTheDisk(LogRig rig) {
        rig.brokerSettings.put("log.dir.min.free.bytes", Long.toString(Long.MAX_VALUE));
        rig.restart();
    }

    private static Path directoryOf(LogRig rig) {
        return rig.stored().directory();
    }

    private static StrayFolder onlyStray(LogRig rig) {
        List<StrayFolder> strays = rig.store().straysIn(directoryOf(rig));
        assertThat(strays).hasSize(1);
        return strays.get(0);
    }

    private static List<Seen> recordsIn(StrayFolder stray) throws IOException {
        List<Seen> records = new ArrayList<>();
        for (Path segment : LogRig.files(stray.path(), SegmentNames.LOG)) {
            List<RecordBatch> batches = Seen.batchesIn(ByteBuffer.wrap(Files.readAllBytes(segment)));
            assertThat(segment)
                    .isEqualTo(SegmentNames.of(stray.path(), batches.get(0).baseOffset(), SegmentNames.LOG));
            batches.forEach(batch -> records.addAll(Seen.in(batch)));
        }
        return records;
    }
}

package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.producer.ActiveProducer;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.DecodedRecord;
import dev.klamm.record.TestBatch;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionTest {
    private static final int BATCH_BYTES = TestBatch.of("k=v").build().remaining();
    private static final long DAY_MS = 86_400_000;

    private LogFixture fixture;

    /** Three segments of two records each, whose times lie a second apart. */
    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        fixture = new LogFixture(root, "segment.bytes=" + 2 * BATCH_BYTES, "retention.ms=-1");
        for (int i = 0; i < 6; i++) {
            fixture.nowMs = TestBatch.T0 + 1000L * i;
            fixture.append(new TestBatch().at(fixture.nowMs).and("k=v").from(7, 0, i));
        }
        fixture.nowMs = TestBatch.T0;
        fixture.commit();
        fixture.maintain();
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void aSegmentIsDeletedOnceItsNewestRecordIsTooOld() {
        fixture.set("retention.ms=10000");

        maintainAt(11_000);
        assertThat(fixture.log().startOffset()).isZero();
        maintainAt(11_001);
        assertThat(fixture.log().startOffset()).isEqualTo(2);
        assertThat(fixture.segmentBases()).containsExactly(2L, 4L);
    }

    @Test
    void noSegmentIsDeletedIfLessThanTheLimitWouldBeLeft() {
        fixture.set("retention.bytes=" + (2 * BATCH_BYTES + 1));
        maintainAt(1);
        assertThat(fixture.log().startOffset()).isEqualTo(2);

        fixture.set("retention.bytes=" + 2 * BATCH_BYTES);
        maintainAt(2);
        assertThat(fixture.log().startOffset()).isEqualTo(4);
    }

    @Test
    void nothingIsDeletedWithNoLimitOrUnderCompactionAlone() {
        maintainAt(10_000 * DAY_MS);
        fixture.set("cleanup.policy=compact", "retention.ms=1", "retention.bytes=1");
        maintainAt(20_000 * DAY_MS);

        assertThat(fixture.segmentBases()).containsExactly(0L, 2L, 4L);
    }

    @Test
    void nothingAboveTheHighWatermarkIsDeleted() {
        fixture.set("retention.ms=1");
        fixture.log().setHighWatermark(3);

        maintainAt(DAY_MS);

        assertThat(fixture.log().startOffset()).isEqualTo(2);
    }

    @Test
    void anEmptiedLogKeepsItsOffsetAndItsProducersThroughACrash() throws IOException {
        fixture.set("retention.ms=1");
        maintainAt(10_000);
        assertThat(fixture.log().sizeBytes()).isZero();

        fixture.continueIn(fixture.copy());

        assertThat(fixture.log().startOffset()).isEqualTo(6);
        assertThat(fixture.append(TestBatch.of("k=v").from(7, 0, 5)).baseOffset())
                .isEqualTo(5);
        assertThat(fixture.append(TestBatch.of("k=v").from(7, 0, 6)).baseOffset())
                .isEqualTo(6);
    }

    @Test
    void aFetchThatIsSendingKeepsItsSegment() throws IOException {
        LogSlice sending = fixture.await(fixture.log().read(0, 6, 1 << 20));
        fixture.set("retention.ms=1");

        maintainAt(10_000);
        await().until(() ->
                LogFixture.files(fixture.folder(), SegmentNames.DELETED).isEmpty());

        assertThat(LogFixture.files(fixture.folder(), SegmentNames.LOG)).hasSize(1);
        assertThat(DecodedRecord.batchesIn(LogFixture.take(sending))).hasSize(2).allMatch(batch -> batch.isValid());
    }

    @Test
    void aReadThatRetentionOvertakesIsOutOfRange() {
        Future<LogSlice> waiting = fixture.log().read(0, 6, 1 << 20);
        fixture.set("retention.ms=1");

        maintainAt(10_000);

        assertThat(waiting.cause()).isInstanceOf(OffsetOutOfRangeException.class);
    }

    @Test
    void aRaisedStartOffsetHidesRecordsAtOnceAndFreesWholeSegmentsLater() {
        fixture.log().advanceStartOffset(3);
        assertThatThrownBy(() -> fixture.await(fixture.log().read(2, 6, 1)))
                .isInstanceOf(OffsetOutOfRangeException.class);

        fixture.maintain();
        fixture.restart();

        assertThat(fixture.segmentBases()).containsExactly(2L, 4L);
        assertThat(fixture.log().startOffset()).isEqualTo(3);
    }

    @Test
    void anIdleProducerIsForgottenUnlessItsTransactionIsOpen() throws IOException {
        fixture.append(TestBatch.of("k=v").from(8, 0, 0).transactional());

        maintainAt(DAY_MS - 1);
        assertThat(fixture.log().activeProducers()).hasSize(2);
        maintainAt(2 * DAY_MS);
        assertThat(fixture.log().activeProducers())
                .extracting(ActiveProducer::id)
                .containsExactly(8L);

        assertThat(fixture.append(TestBatch.of("k=v").from(7, 0, 6)).baseOffset())
                .isEqualTo(7);
    }

    @Test
    void aSegmentRollsByAge() throws IOException {
        fixture.set("segment.bytes=100000", "segment.ms=5000");
        fixture.nowMs = TestBatch.T0 + DAY_MS;

        fixture.append(new TestBatch().at(TestBatch.T0 + 9000).and("k=v"));
        fixture.append(new TestBatch().at(TestBatch.T0 + 9001).and("k=v"));

        assertThat(fixture.segmentBases()).containsExactly(0L, 2L, 4L, 7L);
    }

    private void maintainAt(long sinceStartMs) {
        fixture.nowMs = TestBatch.T0 + sinceStartMs;
        fixture.maintain();
    }
}

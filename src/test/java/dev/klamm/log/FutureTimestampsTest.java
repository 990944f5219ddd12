package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.cleaner.TestCleaner;
import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.producer.ActiveProducer;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.Batches;
import dev.klamm.record.TestBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixture's clock starts at the real time here, so that it agrees with the times of the files. */
class FutureTimestampsTest {
    private static final long HOUR_MS = 3_600_000;
    private static final long DAY_MS = 24 * HOUR_MS;

    private final long startMs = System.currentTimeMillis();
    private final long microseconds = startMs * 1000;
    private LogFixture fixture;

    @BeforeEach
    void open(@TempDir Path root) {
        fixture = new LogFixture(root, "retention.ms=" + DAY_MS);
        fixture.nowMs = startMs;
        fixture.maintain();
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"leader", "follower", "restarted"})
    void retentionCountsFromTheAppend(String replica) throws IOException {
        if (replica.equals("follower")) {
            fixture.replicate(new TestBatch().at(microseconds).and("k=v").build());
            fixture.commit();
        } else {
            append(microseconds, "k=v");
        }
        if (replica.equals("restarted")) {
            restart();
        }

        maintainAfter(DAY_MS - HOUR_MS);
        assertThat(fixture.log().startOffset()).isZero();
        assertThat(fixture.await(fixture.log().offsetForTimestamp(microseconds, 1))
                        .timestamp())
                .isEqualTo(microseconds);
        maintainAfter(DAY_MS + HOUR_MS);
        assertThat(fixture.log().startOffset()).isEqualTo(1);
    }

    @Test
    void aRecordStillAgesFromTheAppendOnceItsTimestampIsInThePast() throws IOException {
        append(startMs + DAY_MS / 2, "k=v");

        for (long sinceMs = 0; sinceMs <= DAY_MS; sinceMs += HOUR_MS) {
            maintainAfter(sinceMs);
        }
        maintainAfter(DAY_MS + HOUR_MS);

        assertThat(fixture.log().startOffset()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 30_000})
    void aLeaderWhoseClockWasBehindKeepsWhatItAppendedMeanwhile(long producerAheadMs) throws IOException {
        fixture.nowMs = 1000;
        fixture.maintain();
        append(startMs + producerAheadMs, "k=v");

        maintainAfter(0);
        maintainAfter(DAY_MS);
        assertThat(fixture.log().startOffset()).isZero();
        maintainAfter(DAY_MS + HOUR_MS);
        assertThat(fixture.log().startOffset()).isEqualTo(1);
    }

    @Test
    void aFileThatHasLostItsTimeIsKeptByItsTimestamps() throws IOException {
        append(startMs, "k=v");
        fixture.close();
        Files.setLastModifiedTime(firstFile(), FileTime.fromMillis(0));
        restart();

        maintainAfter(DAY_MS);
        assertThat(fixture.log().startOffset()).isZero();
        maintainAfter(DAY_MS + 1);
        assertThat(fixture.log().startOffset()).isEqualTo(1);
    }

    @Test
    void aFollowerWhoseClockWasBehindKeepsWhatItCopiedMeanwhile() throws IOException {
        fixture.nowMs = 1000;
        fixture.replicate(new TestBatch().at(startMs).and("k=v").build());
        fixture.commit();

        maintainAfter(HOUR_MS);

        assertThat(fixture.log().startOffset()).isZero();
    }

    @Test
    void aTruncationMakesNoRecordYounger() throws IOException {
        fixture.nowMs = startMs - 2 * DAY_MS;
        append(microseconds, "a=1");
        fixture.append(new TestBatch().at(fixture.nowMs).and("b=1"));
        fixture.await(fixture.log().truncateTo(1));
        restart();

        maintainAfter(0);

        assertThat(fixture.log().startOffset()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void segmentsRollByTheClock(boolean restarts) throws IOException {
        fixture.set("segment.ms=" + HOUR_MS);
        append(microseconds, "k=v");
        fixture.nowMs += HOUR_MS;
        append(microseconds + DAY_MS, "k=v");
        assertThat(fixture.segmentBases()).containsExactly(0L);
        if (restarts) {
            restart();
        }

        fixture.nowMs += 1;
        append(fixture.nowMs, "k=v");

        assertThat(fixture.segmentBases()).containsExactly(0L, 2L);
    }

    @Test
    void bothLagsOfCompactionCountFromTheAppend() throws IOException {
        fixture.set("cleanup.policy=compact", "min.compaction.lag.ms=" + HOUR_MS, "max.compaction.lag.ms=" + HOUR_MS);
        append(microseconds, "k=1");
        fixture.nowMs += HOUR_MS / 2;
        append(microseconds, "k=2");

        maintainAfter(HOUR_MS + 1);
        assertThat(fixture.segmentBases()).containsExactly(0L, 2L);
        assertThat(new TestCleaner(fixture).clean()).isFalse();

        fixture.nowMs += HOUR_MS / 2;
        assertThat(new TestCleaner(fixture).clean()).isTrue();
        assertThat(fixture.committed()).containsExactly("1:k=2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void compactionMakesNoRecordYounger(boolean restarts) throws IOException {
        fixture.set("cleanup.policy=compact", "max.compaction.lag.ms=1000", "delete.retention.ms=1000");
        fixture.nowMs = startMs - 2 * DAY_MS;
        append(microseconds, "a=1", "a=2", "b=1", "b");
        for (int pass = 0; pass < 3; pass++) {
            fixture.nowMs += 2000;
            new TestCleaner(fixture).clean();
        }
        assertThat(fixture.committed()).containsExactly("1:a=2");
        if (restarts) {
            restart();
        }

        fixture.set("cleanup.policy=delete");
        maintainAfter(-DAY_MS);
        assertThat(fixture.log().startOffset()).isZero();
        maintainAfter(-DAY_MS + HOUR_MS);
        assertThat(fixture.log().startOffset()).isEqualTo(4);
    }

    @Test
    void aTieredSegmentIsRolledAndUploadedWithTheTimeOfTheAppend() throws IOException {
        fixture.set("remote.storage.enable=true", "local.retention.ms=" + HOUR_MS);
        append(microseconds, "k=v");
        fixture.maintain();

        maintainAfter(HOUR_MS + 1);

        ClosedSegment closed = fixture.await(fixture.log().localTier().closedFrom(0, 1, fixture.nowMs));
        closed.batches().release();
        assertThat(closed.newestMs()).isEqualTo(startMs);
    }

    @Test
    void aProducerExpiresThoughItsLeadersClockWasFarAhead() throws IOException {
        ByteBuffer batch = TestBatch.of("k=v").from(7, 0, 0).build();
        Batches.amend(batch, Batches.attributes(batch) | Batches.LOG_APPEND_TIME_FLAG, microseconds);
        fixture.replicate(batch);
        assertThat(fixture.log().activeProducers())
                .extracting(ActiveProducer::lastWrittenMs)
                .containsExactly(startMs);

        // The snapshot holds the batch's own time, as Kafka's do.
        restart();
        maintainAfter(0);
        assertThat(fixture.log().activeProducers()).hasSize(1);
        maintainAfter(DAY_MS + HOUR_MS);
        assertThat(fixture.log().activeProducers()).isEmpty();
    }

    private void append(long timestampMs, String... records) throws IOException {
        fixture.append(new TestBatch().at(timestampMs).and(records));
        fixture.commit();
    }

    /** Retention is first checked an interval after a log is first maintained. */
    private void restart() {
        fixture.restart();
        fixture.maintain();
    }

    private Path firstFile() throws IOException {
        return LogFixture.files(fixture.folder(), SegmentNames.LOG).get(0);
    }

    private void maintainAfter(long sinceStartMs) {
        fixture.nowMs = startMs + sinceStartMs;
        fixture.maintain();
    }
}

package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.TestBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A leader whose log does not continue the remote tier drops that log, so the check must have no false negatives. */
class LocalTierTest {
    private static final int BATCH_BYTES = TestBatch.of("k=v").build().remaining();

    private LogFixture fixture;

    /** Segments at 0, 2 and 4, in the epochs 1, 2 and 3. The checkpoint is at 2, and the remote tier ends at 4. */
    @BeforeEach
    void letRetentionOvertakeTheCheckpoint(@TempDir Path root) throws IOException {
        fixture = new LogFixture(
                root, "segment.bytes=" + 2 * BATCH_BYTES, "remote.storage.enable=true", "local.retention.bytes=1");
        appendSegmentIn(1);
        fixture.restart();
        appendSegmentIn(2);
        appendSegmentIn(3);
        fixture.commit();
        fixture.runAllTasks();
        fixture.log().localTier().onTiered(4, 2);
        fixture.maintain();
        fixture.nowMs += 10;
        fixture.maintain();
        assertThat(fixture.segmentBases()).containsExactly(4L);
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void aCrashKeepsTheEpochBelowTheFirstRecord() throws IOException {
        fixture.continueIn(fixture.copy());

        assertThat(fixture.log().localTier().continues(4, 2)).isTrue();
        assertThat(fixture.log().endOf(1)).isEqualTo(new EpochEnd(1, 2));
        assertThat(fixture.log().endOf(2)).isEqualTo(new EpochEnd(2, 4));
    }

    @Test
    void anEpochWithNoProofOfAFlushIsForgottenAndNotGuessed() throws IOException {
        Path crashed = fixture.copy();
        for (Path snapshot : LogFixture.files(LogFixture.folderIn(crashed), SegmentNames.SNAPSHOT)) {
            Files.delete(snapshot);
        }
        fixture.continueIn(crashed);

        assertThat(fixture.log().localTier().continues(4, 2)).isTrue();
        assertThat(fixture.log().endOf(2)).isEqualTo(new EpochEnd(2, 4));
    }

    @Test
    void aLogThatIsShorterOrOfAnotherEpochDoesNotContinue() {
        assertThat(fixture.log().localTier().continues(7, 3)).isFalse();
        assertThat(fixture.log().localTier().continues(5, 2)).isFalse();
    }

    private void appendSegmentIn(int leaderEpoch) throws IOException {
        fixture.leaderEpoch = leaderEpoch;
        fixture.append(TestBatch.of("k=v"));
        fixture.append(TestBatch.of("k=v"));
    }
}

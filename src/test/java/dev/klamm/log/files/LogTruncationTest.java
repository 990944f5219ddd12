package dev.klamm.log.files;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.TimestampedOffset;
import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.producer.AppendOrigin;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.Batches;
import dev.klamm.record.DecodedRecord;
import dev.klamm.record.TestBatch;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogTruncationTest {
    @TempDir
    Path root;

    @Test
    void aLogThatGrowsBackToItsOldSizeGoesOnAtItsEnd() throws IOException {
        try (LogFixture fixture = new LogFixture(root)) {
            appendTogether(fixture, "a=1", "b=1", "c=1");
            fixture.await(fixture.log().truncateTo(2));
            appendTogether(fixture, "c=2");
            appendTogether(fixture, "d=2", "e=2");

            assertThat(fixture.records()).extracting(DecodedRecord::offset).containsExactly(0L, 1L, 2L, 3L, 4L);
            fixture.restart();
            assertThat(fixture.records()).hasSize(5);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 5})
    void aTruncationThatMeetsDamageChangesNothingAndAsksForARepair(int damagedBatch) throws IOException {
        try (LogFixture fixture = new LogFixture(root, "index.interval.bytes=1")) {
            for (int sequence = 0; sequence < 6; sequence++) {
                fixture.append(TestBatch.of("k=v").from(7, 0, sequence));
            }
            eraseHeader(fixture, damagedBatch);

            Future<Void> truncation = fixture.log().truncateTo(5);
            fixture.runAllTasks();

            assertThat(truncation.cause()).isInstanceOf(KafkaStorageException.class);
            assertThat(fixture.log().endOffset()).isEqualTo(6);
            assertThat(fixture.files().damage().isEmpty()).isFalse();
            assertThat(fixture.store().isOffline(fixture.stored())).isFalse();
        }
    }

    @Test
    void aTruncationThatFailsHalfwayLeavesNoLogToWriteTo() throws IOException {
        try (LogFixture fixture = new LogFixture(root, "index.interval.bytes=1")) {
            for (int i = 0; i < 6; i++) {
                fixture.append(TestBatch.of("k=v"));
            }
            // With its time index gone, the segment is read from its start, but only after its indexes were dropped.
            fixture.files().storeIndexes(fixture.files().active(), false);
            Files.delete(SegmentNames.of(fixture.folder(), 0, ".timeindex"));
            eraseHeader(fixture, 2);

            Future<Void> truncation = fixture.log().truncateTo(5);
            fixture.runAllTasks();

            assertThat(truncation.cause()).isInstanceOf(IOException.class).hasMessageContaining("is damaged at byte");
            assertThat(fixture.store().isOffline(fixture.stored())).isTrue();
        }
    }

    @Test
    void lateCallsOnADeletedLogLeaveItsDirectoryOnline() throws IOException {
        try (LogFixture fixture = new LogFixture(root)) {
            fixture.append(TestBatch.of("k=v"));
            fixture.await(fixture.stored().detach());
            fixture.store().delete(fixture.stored());

            Future<Void> flush = fixture.log().flush();
            Future<TimestampedOffset> search = fixture.log().offsetForTimestamp(0, 1);
            fixture.runAllTasks();

            assertThat(flush.failed()).isTrue();
            assertThat(search.failed()).isTrue();
            assertThat(fixture.store().hasOnlineDirectory()).isTrue();
        }
    }

    /** The log has six batches of one size. */
    private static void eraseHeader(LogFixture fixture, int batch) throws IOException {
        try (FileChannel file = FileChannel.open(SegmentNames.of(fixture.folder(), 0, SegmentNames.LOG), WRITE)) {
            file.write(
                    ByteBuffer.allocate(Batches.HEADER_BYTES),
                    batch * fixture.log().sizeBytes() / 6);
        }
    }

    private static void appendTogether(LogFixture fixture, String... records) throws IOException {
        for (String record : records) {
            ByteBuffer batch = TestBatch.of(record).build();
            if (!fixture.log().hasRoomFor(batch, fixture.nowMs)) {
                fixture.await(fixture.log().makeRoomFor(batch, fixture.nowMs));
            }
            fixture.log().appendAsLeader(batch, AppendOrigin.CLIENT, 0, fixture.nowMs);
        }
        fixture.log().writeStaged();
    }
}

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
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

    @Test
    void aTruncationThatFailsHalfwayLeavesNoLogToWriteTo() throws IOException {
        try (LogFixture fixture = new LogFixture(root, "index.interval.bytes=1")) {
            for (int sequence = 0; sequence < 6; sequence++) {
                fixture.append(TestBatch.of("k=v").from(7, 0, sequence));
            }
            long batchBytes = fixture.log().sizeBytes() / 6;
            try (FileChannel file = FileChannel.open(SegmentNames.of(fixture.folder(), 0, SegmentNames.LOG), WRITE)) {
                file.write(ByteBuffer.allocate(Batches.HEADER_BYTES), 2 * batchBytes);
            }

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

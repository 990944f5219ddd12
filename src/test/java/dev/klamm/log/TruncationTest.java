package dev.klamm.log;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TruncationTest {
    @TempDir
    Path root;

    @Test
    void aLogThatGrowsBackToItsOldSizeGoesOnAtItsEnd() throws IOException {
        try (LogRig rig = new LogRig(root)) {
            appendTogether(rig, "a=1", "b=1", "c=1");
            rig.await(rig.log().truncateTo(2));
            appendTogether(rig, "c=2");
            appendTogether(rig, "d=2", "e=2");

            assertThat(rig.records()).extracting(Seen::offset).containsExactly(0L, 1L, 2L, 3L, 4L);
            rig.restart();
            assertThat(rig.records()).hasSize(5);
        }
    }

    @Test
    void aTruncationThatFailsHalfwayLeavesNoLogToWriteTo() throws IOException {
        try (LogRig rig = new LogRig(root, "index.interval.bytes=1")) {
            for (int sequence = 0; sequence < 6; sequence++) {
                rig.append(TestBatch.of("k=v").from(7, 0, sequence));
            }
            long batchBytes = rig.log().sizeBytes() / 6;
            try (FileChannel file = FileChannel.open(SegmentNames.of(rig.folder(), 0, SegmentNames.LOG), WRITE)) {
                file.write(ByteBuffer.allocate(Batches.HEADER_BYTES), 2 * batchBytes);
            }

            Future<Void> cut = rig.log().truncateTo(5);
            rig.runAllTasks();

            assertThat(cut.cause()).isInstanceOf(IOException.class).hasMessageContaining("is damaged at byte");
            assertThat(rig.store().isOffline(rig.stored())).isTrue();
        }
    }

    @Test
    void lateCallsOnADeletedLogLeaveItsDirectoryOnline() throws IOException {
        try (LogRig rig = new LogRig(root)) {
            rig.append(TestBatch.of("k=v"));
            rig.await(rig.stored().detach());
            rig.store().delete(rig.stored());

            Future<Void> flush = rig.log().flush();
            Future<TimestampedOffset> search = rig.log().offsetForTimestamp(0, 1);
            rig.runAllTasks();

            assertThat(flush.failed()).isTrue();
            assertThat(search.failed()).isTrue();
            assertThat(rig.store().hasOnlineDirectory()).isTrue();
        }
    }

    private static void appendTogether(LogRig rig, String... records) throws IOException {
        for (String record : records) {
            ByteBuffer batch = TestBatch.of(record).build();
            if (!rig.log().hasRoomFor(batch, rig.nowMs)) {
                rig.await(rig.log().makeRoomFor(batch, rig.nowMs));
            }
            rig.log().appendAsLeader(batch, Origin.CLIENT, 0, rig.nowMs);
        }
        rig.log().writeStaged();
    }
}

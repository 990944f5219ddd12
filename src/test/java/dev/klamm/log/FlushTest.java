package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class FlushTest {
    @TempDir
    Path root;

    @Test
    void thoseWhoAskDuringAFlushShareTheNextOne() throws IOException {
        try (LogRig rig = new LogRig(root)) {
            List<Future<Void>> flushes = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                rig.append(TestBatch.of("k=v"));
                flushes.add(rig.log().flush());
            }
            assertThat(flushes).noneMatch(Future::isComplete);
            assertThat(rig.log().flushedOffset()).isZero();

            assertThat(rig.runAllTasks()).isEqualTo(2);

            assertThat(flushes).allMatch(Future::succeeded);
            assertThat(rig.log().flushedOffset()).isEqualTo(10);
        }
    }

    @Test
    void aLogIsFlushedOnceItsTimeHasCome() throws IOException {
        try (LogRig rig = new LogRig(root, "flush.ms=1000")) {
            rig.maintain();
            rig.append(TestBatch.of("k=v"));

            rig.nowMs += 999;
            rig.maintain();
            assertThat(rig.log().flushedOffset()).isZero();
            rig.nowMs += 1;
            rig.maintain();
            assertThat(rig.log().flushedOffset()).isEqualTo(1);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX) // Its null device takes writes and refuses an fsync.
    void aFailedFsyncTakesTheDirectoryOfflineAndIsNotTriedAgain() throws IOException {
        try (LogRig rig = new LogRig(root)) {
            CompletableFuture<Path> offline = new CompletableFuture<>();
            rig.store().onOffline(offline::complete);
            rig.store().beginLife(42);
            Path segment = SegmentNames.of(rig.folder(), 0, SegmentNames.LOG);
            Files.delete(segment);
            Files.createSymbolicLink(segment, Path.of("/dev/null"));
            rig.append(TestBatch.of("k=v"));

            Future<Void> first = rig.log().flush();
            Future<Void> second = rig.log().flush();
            rig.runAllTasks();

            assertThat(first.cause()).isInstanceOf(IOException.class);
            assertThat(second.cause()).hasMessageContaining("offline");
            assertThat(rig.log().flushedOffset()).isZero();
            assertThat(offline)
                    .succeedsWithin(Duration.ofMinutes(1))
                    .isEqualTo(rig.stored().directory());
            assertThatIOException().isThrownBy(() -> rig.append(TestBatch.of("k=v")));

            rig.close();
            Files.delete(segment);
            rig.restart();
            assertThat(rig.store().stoppedCleanly()).isFalse();
            assertThat(rig.store().vouchedLife()).isEmpty();
        }
    }
}

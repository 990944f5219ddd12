package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.TestBatch;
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
    void callsDuringAFlushShareTheNextOne() throws IOException {
        try (LogFixture fixture = new LogFixture(root)) {
            List<Future<Void>> flushes = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                fixture.append(TestBatch.of("k=v"));
                flushes.add(fixture.log().flush());
            }
            assertThat(flushes).noneMatch(Future::isComplete);
            assertThat(fixture.log().flushedOffset()).isZero();

            assertThat(fixture.runAllTasks()).isEqualTo(2);

            assertThat(flushes).allMatch(Future::succeeded);
            assertThat(fixture.log().flushedOffset()).isEqualTo(10);
        }
    }

    @Test
    void aLogIsFlushedAfterFlushMs() throws IOException {
        try (LogFixture fixture = new LogFixture(root, "flush.ms=1000")) {
            fixture.maintain();
            fixture.append(TestBatch.of("k=v"));

            fixture.nowMs += 999;
            fixture.maintain();
            assertThat(fixture.log().flushedOffset()).isZero();
            fixture.nowMs += 1;
            fixture.maintain();
            assertThat(fixture.log().flushedOffset()).isEqualTo(1);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX) // On Linux, /dev/null accepts writes and fails an fsync.
    void aFailedFsyncTakesTheDirectoryOfflineAndIsNotTriedAgain() throws IOException {
        try (LogFixture fixture = new LogFixture(root)) {
            CompletableFuture<Path> offline = new CompletableFuture<>();
            fixture.store().onOffline(offline::complete);
            fixture.store().beginIncarnation(42);
            Path segment = SegmentNames.of(fixture.folder(), 0, SegmentNames.LOG);
            Files.delete(segment);
            Files.createSymbolicLink(segment, Path.of("/dev/null"));
            fixture.append(TestBatch.of("k=v"));

            Future<Void> first = fixture.log().flush();
            Future<Void> second = fixture.log().flush();
            fixture.runAllTasks();

            assertThat(first.cause()).isInstanceOf(IOException.class);
            assertThat(second.cause()).hasMessageContaining("offline");
            assertThat(fixture.log().flushedOffset()).isZero();
            assertThat(offline)
                    .succeedsWithin(Duration.ofMinutes(1))
                    .isEqualTo(fixture.stored().directory());
            assertThatIOException().isThrownBy(() -> fixture.append(TestBatch.of("k=v")));

            fixture.close();
            Files.delete(segment);
            fixture.restart();
            assertThat(fixture.store().stoppedCleanly()).isFalse();
            assertThat(fixture.store().intactIncarnation()).isEmpty();
        }
    }
}

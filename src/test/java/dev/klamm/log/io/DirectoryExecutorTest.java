package dev.klamm.log.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A pipe stands in for the disk: a write to it sleeps in the kernel until the test takes some of the bytes. */
class DirectoryExecutorTest {
    private final DirectoryExecutor work = new DirectoryExecutor(Path.of("logs"));
    private final Pipe disk = Pipe.open();

    DirectoryExecutorTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        disk.sink().close();
        disk.source().close();
        work.shutDown();
    }

    @Test
    void oneLongSystemCallShowsProgressOnlyWhenTheDiskMakesSome() throws IOException {
        var unused = work.runUnlessStalled(this::write);
        var last = new AtomicLong();
        await().ignoreExceptions().during(Duration.ofMillis(200)).until(() -> last.getAndSet(progress()) == progress());

        disk.source().read(ByteBuffer.allocate(1 << 16));

        await().until(() -> progress() != last.get());
    }

    @Test
    void aStallEndsTheWaitForWorkAndKeepsMoreFromStarting() {
        CompletableFuture<Boolean> hanging = work.runUnlessStalled(this::write);

        work.setStalled(true);

        assertThat(hanging).isCompletedWithValue(false);
        assertThat(work.runUnlessStalled(this::write)).isCompletedWithValue(false);
        work.setStalled(false);
        assertThat(work.runUnlessStalled(() -> {}).join()).isTrue();
    }

    private long progress() {
        return work.tasks().get(0).progress();
    }

    private void write() {
        try {
            disk.sink().write(ByteBuffer.allocateDirect(4 << 20));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

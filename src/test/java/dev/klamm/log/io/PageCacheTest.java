package dev.klamm.log.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class PageCacheTest {
    private static final int MEBIBYTE = 1 << 20;

    private Path path;
    private OpenFile file;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        path = Files.write(folder.resolve("segment"), new byte[MEBIBYTE]);
        file = new OpenFileCache(1, 1024).open(path);
    }

    @AfterEach
    void close() throws IOException {
        file.channel().close();
    }

    @Test
    void findsWhatWasJustWrittenCachedAndLeavesNoMapping() throws IOException {
        assertThat(PageCache.holds(file, 1000, MEBIBYTE - 1000)).isTrue();

        assertThat(file.hasMissedCache()).isFalse();
        assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(path.toString());
    }

    @Test
    void afterOneMissAWorkerReadsEveryRange() throws IOException {
        // A hole has no pages until it is read.
        FileOps.writeFully(file.channel(), ByteBuffer.allocate(1), 64L * MEBIBYTE);

        assertThat(PageCache.holds(file, 32L * MEBIBYTE, MEBIBYTE)).isFalse();
        assertThat(PageCache.holds(file, 0, MEBIBYTE)).isFalse();
    }

    @Test
    void aRangePastTheEndLeavesTheFileAsItIs() throws IOException {
        assertThat(PageCache.holds(file, MEBIBYTE / 2, MEBIBYTE)).isFalse();

        assertThat(path).hasSize(MEBIBYTE);
    }
}

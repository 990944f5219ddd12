package dev.klamm.log.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel.MapMode;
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
        PageCache.warm(file, 1000, MEBIBYTE - 1000);

        assertThat(file.hasMissedCache()).isFalse();
        assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(path.toString());
    }

    @Test
    void readsInWhatIsNotCached() throws IOException {
        // A hole has no pages until it is read.
        FileOps.writeFully(file.channel(), ByteBuffer.allocate(1), 64L * MEBIBYTE);

        PageCache.warm(file, 32L * MEBIBYTE, MEBIBYTE);

        assertThat(file.hasMissedCache()).isTrue();
        if (!Files.getFileStore(path).type().equals("tmpfs")) { // tmpfs never allocates pages for a hole.
            assertThat(file.channel()
                            .map(MapMode.READ_ONLY, 32L * MEBIBYTE, MEBIBYTE)
                            .isLoaded())
                    .isTrue();
        }
    }

    @Test
    void aRangePastTheEndLeavesTheFileAsItIs() throws IOException {
        PageCache.warm(file, MEBIBYTE / 2, MEBIBYTE);

        assertThat(path).hasSize(MEBIBYTE);
    }
}

package dev.klamm.log.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpenFileCacheTest {
    @TempDir
    Path directory;

    @Test
    void idleFilesTakeAQuarterOfTheDescriptorsAtMost() throws IOException {
        List<OpenFile> files = open(new OpenFileCache(4096, 64), 19);
        files.forEach(OpenFile::release);

        assertThat(files.stream().filter(OpenFile::tryRetain).toList())
                .hasSizeLessThanOrEqualTo(16)
                .allSatisfy(OpenFile::release);
    }

    @Test
    void descriptorsAreScarceOnlyWhileTooManyFilesAreInUse() throws IOException {
        var cache = new OpenFileCache(4096, 64);
        List<OpenFile> files = open(cache, 19);
        assertThat(cache.isScarce()).isFalse();

        files.addAll(open(cache, 1));
        assertThat(cache.isScarce()).isTrue();

        files.forEach(OpenFile::release);
        assertThat(cache.isScarce()).isFalse();
    }

    @Test
    void anOpenIsRepeatedOnlyForLackOfDescriptors() {
        Queue<IOException> failures = new ArrayDeque<>(List.of(
                new FileSystemException("0.log", null, "Too many open files"),
                new FileNotFoundException("0.index (Too many open files in system)"),
                new NoSuchFileException("Too many open files"),
                new IOException("one attempt too many")));

        assertThatThrownBy(() -> FileDescriptors.retrying(() -> {
                    throw failures.remove();
                }))
                .isInstanceOf(NoSuchFileException.class);
    }

    private List<OpenFile> open(OpenFileCache cache, int count) throws IOException {
        List<OpenFile> files = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            files.add(cache.open(Files.createTempFile(directory, "segment", ".log")));
        }
        return files;
    }
}

package dev.klamm.testing;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;

/** Lets one thread of one process at a time fill a cache under target/, since the tests run in two processes. */
public final class CacheLock {
    public interface Work {
        void run() throws IOException;
    }

    private CacheLock() {}

    /** Creates the directory if it is missing. */
    public static synchronized void whileHeld(Path directory, Work work) throws IOException {
        Path lockFile = Files.createDirectories(directory).resolve("lock");
        try (FileChannel channel = FileChannel.open(lockFile, CREATE, WRITE);
                FileLock unused = channel.lock()) {
            work.run();
        }
    }
}

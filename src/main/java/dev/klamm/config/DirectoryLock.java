package dev.klamm.config;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps other brokers, in this process or another, out of a directory. It locks the same file as Kafka does. */
public final class DirectoryLock implements Closeable {
    public static final String FILE = ".lock";

    /** Closing any descriptor of a file drops the process's lock on it, so a second attempt must not even open it. */
    private static final Set<Path> HELD_BY_THIS_PROCESS = ConcurrentHashMap.newKeySet();

    private final Path realPath;
    private final FileChannel file;

    private DirectoryLock(Path realPath, FileChannel file) {
        this.realPath = realPath;
        this.file = file;
    }

    /** Empty if another holds the lock. The directory must exist. */
    public static Optional<DirectoryLock> tryAcquire(Path directory) throws IOException {
        Path realPath = directory.toRealPath();
        if (!HELD_BY_THIS_PROCESS.add(realPath)) {
            return Optional.empty();
        }
        FileChannel file = null;
        boolean locked = false;
        try {
            file = FileChannel.open(realPath.resolve(FILE), CREATE, WRITE);
            locked = file.tryLock() != null;
            return locked ? Optional.of(new DirectoryLock(realPath, file)) : Optional.empty();
        } finally {
            if (!locked) {
                release(realPath, file);
            }
        }
    }

    /** Whether another holds the lock. It creates no file, but takes a free lock for a moment. */
    public static boolean isHeld(Path directory) throws IOException {
        if (!Files.exists(directory.resolve(FILE))) {
            return false;
        }
        Optional<DirectoryLock> lock = tryAcquire(directory);
        if (lock.isPresent()) {
            lock.get().close();
        }
        return lock.isEmpty();
    }

    @Override
    public void close() throws IOException {
        if (file.isOpen()) {
            release(realPath, file);
        }
    }

    private static void release(Path realPath, @Nullable FileChannel file) throws IOException {
        try {
            if (file != null) {
                file.close();
            }
        } finally {
            HELD_BY_THIS_PROCESS.remove(realPath);
        }
    }
}

package dev.klamm.log;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Opens files, and waits while the process has no descriptor left. An open that fails for that reason has changed nothing
 * and can be repeated, which is not so for the roll or the truncation that it is a step of.
 */
final class Descriptors {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final int MAX_ATTEMPTS = 500;

    private Descriptors() {}

    static FileChannel open(Path file, OpenOption... options) throws IOException {
        return retrying(() -> FileChannel.open(file, options));
    }

    /** Blocks, for about ten seconds at most. */
    static <T> T retrying(LogFiles.Task<T> open) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return open.run();
            } catch (IOException e) {
                if (attempt == MAX_ATTEMPTS || !areExhausted(e)) {
                    throw e;
                }
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }

    /** Java gives EMFILE and ENFILE only as text: the reason of a channel's failure, or the end of a stream's message. */
    static boolean areExhausted(Throwable failure) {
        String text =
                String.valueOf(failure instanceof FileSystemException file ? file.getReason() : failure.getMessage());
        return text.startsWith("Too many open files")
                || text.endsWith("(Too many open files)")
                || text.endsWith("(Too many open files in system)");
    }
}

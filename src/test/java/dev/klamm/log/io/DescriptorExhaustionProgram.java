package dev.klamm.log.io;

import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;

/** Uses up its file descriptors, and fails unless {@link FileDescriptors} retries an open. Its argument is any file. */
public final class DescriptorExhaustionProgram {
    private DescriptorExhaustionProgram() {}

    public static void main(String[] arguments) throws IOException {
        // The C library loads its translations at the first error, for which it needs a descriptor.
        FileOps.readIfPresent(Path.of(arguments[0] + ".absent"));
        openWhileExhausted(() -> new FileInputStream(arguments[0]));
        openWhileExhausted(() -> FileChannel.open(Path.of(arguments[0])));
    }

    private static void openWhileExhausted(IoTask<? extends Closeable> open) throws IOException {
        FileDescriptors.retrying(open).close(); // Loading a class takes a descriptor too.
        Deque<Closeable> held = new ArrayDeque<>();
        var attempts = new AtomicInteger();
        try {
            while (true) {
                held.add(open.run());
            }
        } catch (IOException exhausted) {
            FileDescriptors.retrying(() -> {
                        if (attempts.incrementAndGet() == 3) {
                            held.remove().close();
                        }
                        return open.run();
                    })
                    .close();
        }
        while (!held.isEmpty()) {
            held.remove().close();
        }
    }
}

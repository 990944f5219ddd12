package dev.klamm.log;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Lets a worker wait for the disk, so that the event loop which sends the same bytes afterwards does not. */
final class PageCache {
    private static final @Nullable FileChannel SINK = openSink();

    private PageCache() {}

    /** Sending pages to the null device reads them in, and copies nothing. Without that device, this does nothing. */
    static void warm(FileChannel file, long position, int sizeBytes) throws IOException {
        long end = position + sizeBytes;
        for (long at = position, sent = 1; SINK != null && SINK.isOpen() && at < end && sent > 0; at += sent) {
            sent = file.transferTo(at, end - at, SINK);
        }
    }

    private static @Nullable FileChannel openSink() {
        try {
            return FileChannel.open(Path.of("/dev/null"), WRITE);
        } catch (IOException e) {
            return null;
        }
    }
}

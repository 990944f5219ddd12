package dev.klamm.log.io;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import org.apache.kafka.common.utils.internals.ByteBufferUnmapper;
import org.jspecify.annotations.Nullable;

/** Loads file ranges into the page cache on a worker, so that the event loop can send them without blocking. */
public final class PageCache {
    private static final @Nullable FileChannel SINK = openSink();

    /** For fewer bytes, reading them is cheaper than asking whether they are cached. */
    private static final int MIN_PROBED_BYTES = 128 << 10;

    private PageCache() {}

    /**
     * Loads a range unless it is cached. A second access would move cached pages to the kernel's active list, so a
     * lagging consumer would evict hot data. After a file's first miss the range is always read: a cached page may
     * carry the kernel's read-ahead flag, which a worker should trigger. The file must not be truncated meanwhile.
     */
    public static void warm(OpenFile file, long position, int sizeBytes) throws IOException {
        if (sizeBytes >= MIN_PROBED_BYTES && !file.hasMissedCache()) {
            if (isCached(file.channel(), position, sizeBytes)) {
                return;
            }
            file.noteCacheMiss();
        }
        readIn(file.channel(), position, sizeBytes);
    }

    /** Maps the range without touching it, which reads nothing. A mapping past the end would extend the file. */
    private static boolean isCached(FileChannel file, long position, int sizeBytes) {
        try {
            if (SINK == null || position + sizeBytes > file.size()) {
                return false;
            }
            MappedByteBuffer pages = file.map(MapMode.READ_ONLY, position, sizeBytes);
            boolean cached = pages.isLoaded();
            ByteBufferUnmapper.unmap("a segment", pages);
            return cached;
        } catch (IOException | UnsupportedOperationException e) {
            return false; // Not every file system can map. A real I/O error shows when the pages are read.
        }
    }

    /** Sending pages to /dev/null loads them without a copy. If there is no /dev/null, this does nothing. */
    private static void readIn(FileChannel file, long position, int sizeBytes) throws IOException {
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

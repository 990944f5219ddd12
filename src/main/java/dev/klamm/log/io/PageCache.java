package dev.klamm.log.io;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import org.apache.kafka.common.utils.internals.ByteBufferUnmapper;
import org.jspecify.annotations.Nullable;

/** Lets a worker wait for the disk, so that the event loop which sends the same bytes afterwards does not. */
public final class PageCache {
    private static final @Nullable FileChannel SINK = openSink();

    /** Fewer bytes are cheaper to read in than to ask about. */
    private static final int MIN_PROBED_BYTES = 128 << 10;

    private PageCache() {}

    /**
     * Cached pages are left untouched: the kernel would take a second use for popularity, and let a reader who catches up
     * crowd out what others need. Once a file has missed, its cached pages may bear the kernel's cue to read further
     * ahead, which a worker should take. The file must not be cut meanwhile.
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

    /** A mapping that nobody touches reads nothing. One past the end would lengthen the file. */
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
            return false; // Not every file system can map. A real fault shows when the pages are read.
        }
    }

    /** Sending pages to the null device reads them in, and copies nothing. Without that device, this does nothing. */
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

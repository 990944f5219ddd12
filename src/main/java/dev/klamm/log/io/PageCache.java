package dev.klamm.log.io;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import org.apache.kafka.common.utils.internals.ByteBufferUnmapper;

/** Tells whether an event loop could send a range of a file without waiting for the disk. */
public final class PageCache {
    /** For fewer bytes, reading them is cheaper than asking whether they are cached. */
    private static final int MIN_PROBED_BYTES = 128 << 10;

    private PageCache() {}

    /**
     * Blocks. If this is false, a worker must read the range. It should not read a cached one: a second access would
     * move those pages to the kernel's active list, so a lagging consumer would evict hot data. After a file's first
     * miss it is always false, since a cached page may then be one that the kernel has read ahead. The file must not be
     * truncated meanwhile.
     */
    public static boolean holds(OpenFile file, long position, int sizeBytes) {
        if (sizeBytes < MIN_PROBED_BYTES || file.hasMissedCache()) {
            return false;
        }
        if (isCached(file.channel(), position, sizeBytes)) {
            return true;
        }
        file.noteCacheMiss();
        return false;
    }

    /** Maps the range without touching it, which reads nothing. A mapping past the end would extend the file. */
    private static boolean isCached(FileChannel file, long position, int sizeBytes) {
        try {
            if (position + sizeBytes > file.size()) {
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
}

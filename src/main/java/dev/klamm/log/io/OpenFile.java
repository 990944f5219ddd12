package dev.klamm.log.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A segment's reference-counted channel, closed at the last release. {@link OpenFileCache} holds one reference until it
 * evicts the file.
 *
 * <p>Interrupting a thread closes the channel that it is using, for all users. The next user then reopens the file.
 */
public final class OpenFile {
    private final FileChannel channel;
    private final OpenFileCache cache;
    /** At first one for the cache, and one for the caller that opened the file. */
    private final AtomicInteger references = new AtomicInteger(2);

    private volatile boolean used = true;
    private volatile boolean missedCache;
    /** The channel's own position, which only the log's writer moves. */
    private long writePosition;

    OpenFile(FileChannel channel, OpenFileCache cache) {
        this.channel = channel;
        this.cache = cache;
    }

    public FileChannel channel() {
        return channel;
    }

    public boolean tryRetain() {
        for (int count = references.get(); count > 0 && channel.isOpen(); count = references.get()) {
            if (references.compareAndSet(count, count + 1)) {
                if (!used) {
                    used = true;
                }
                return true;
            }
        }
        return false;
    }

    public void release() {
        if (references.decrementAndGet() == 0) {
            cache.closeLater(channel);
        }
    }

    /** Whether the file has been retained since the last call. */
    public boolean takeUsed() {
        boolean was = used;
        used = false;
        return was;
    }

    /** Whether a read of this file has found pages missing from the page cache. */
    boolean hasMissedCache() {
        return missedCache;
    }

    void noteCacheMiss() {
        missedCache = true;
    }

    /** Truncates durably. It also moves the channel's position, so no write may run meanwhile. */
    public void truncate(long sizeBytes) throws IOException {
        channel.truncate(sizeBytes).force(false);
        writePosition = channel.position();
    }

    public void write(ByteBuffer[] buffers, int count, long position) throws IOException {
        if (count == 1) {
            FileOps.writeFully(channel, buffers[0], position);
            return;
        }
        if (writePosition != position) {
            channel.position(position);
            writePosition = position;
        }
        for (int first = 0; first < count; ) {
            writePosition += channel.write(buffers, first, count - first);
            while (first < count && !buffers[first].hasRemaining()) {
                first++;
            }
        }
    }
}

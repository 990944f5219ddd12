package dev.klamm.log.io;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds how many segment files the broker keeps open, with second-chance eviction, so that using a file sets a flag
 * and takes no lock. An evicted file stays open while a read or a write uses it.
 *
 * <p>Sockets may take half of the process's descriptors, so segments get 3/8. Once segments hold 1/4 of all
 * descriptors, cached files are evicted. Once they hold 5/16, fetches get copies in memory instead of open files, which
 * leaves the rest to writes.
 */
public final class OpenFileCache {
    private static final Logger LOG = LoggerFactory.getLogger(OpenFileCache.class);

    /** After this an open proceeds without a permit, since the waiting thread may itself hold the files. */
    private static final long MAX_WAIT_MS = 1000;

    /** The limit for copies that are not yet in a response. After that, they count as their connection's memory. */
    private static final long MAX_COPIED_BYTES = 8 << 20;

    private final int maxFiles;
    private final int evictAbove;
    private final int scarceFrom;
    /** The files that are cached or in use. */
    private final AtomicInteger retainedFiles = new AtomicInteger();
    /** A permit is held until its file is closed, which happens some time after the last release. */
    private final Semaphore descriptors;

    private final AtomicInteger openWithoutPermit = new AtomicInteger();

    private final AtomicLong copiedBytes = new AtomicLong();
    private final Executor closer = BackgroundThreads.thread("klamm-log-closer");
    private final Set<OpenFile> oldestFirst = new LinkedHashSet<>();

    public OpenFileCache(int maxFiles, int descriptorLimit) {
        this.maxFiles = maxFiles;
        this.evictAbove = descriptorLimit / 4;
        this.scarceFrom = descriptorLimit / 16 * 5;
        this.descriptors = new Semaphore(descriptorLimit / 8 * 3);
    }

    /**
     * Blocks. The caller releases the result. A file that was deleted from outside comes back empty, so that only its
     * own records count as damaged, and not the whole directory.
     */
    public OpenFile open(Path path) throws IOException {
        takePermit();
        OpenFile file;
        try {
            file = new OpenFile(FileDescriptors.open(path, CREATE, READ, WRITE), this);
        } catch (IOException e) {
            returnPermit();
            throw e;
        }
        retainedFiles.incrementAndGet();
        addToCache(file);
        return file;
    }

    /** Whether so many files are in use that readers should hold no more. It does not block. */
    public boolean isScarce() {
        return retainedFiles.get() >= scarceFrom;
    }

    /** Each worker may exceed the limit by one slice. */
    public boolean hasRoomForCopy() {
        return copiedBytes.get() < MAX_COPIED_BYTES;
    }

    /** Blocks. Releases the slice, and returns a copy in memory that holds no file open. */
    public LogSlice copy(LogSlice slice) throws IOException {
        try {
            ByteBuffer bytes = ByteBuffer.allocate(slice.sizeBytes());
            slice.copyTo(bytes.duplicate(), 0);
            copiedBytes.addAndGet(bytes.capacity());
            return new CopiedSlice(bytes, slice.firstBatchBytes(), copiedBytes);
        } finally {
            slice.release();
        }
    }

    public synchronized void evict(OpenFile file) {
        if (oldestFirst.remove(file)) {
            file.release();
        }
    }

    /** Closing a deleted file frees its blocks, which is too slow for an event loop. */
    void closeLater(FileChannel channel) {
        retainedFiles.decrementAndGet();
        closer.execute(() -> {
            try {
                channel.close();
            } catch (IOException e) {
                LOG.warn("Could not close a segment: {}", e.toString());
            } finally {
                returnPermit();
            }
        });
    }

    /** Waits, since workers can open files faster than the event loops write to them and the closer closes them. */
    private void takePermit() {
        try {
            if (descriptors.tryAcquire(MAX_WAIT_MS, TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        openWithoutPermit.incrementAndGet();
    }

    private void returnPermit() {
        if (openWithoutPermit.getAndUpdate(count -> Math.max(0, count - 1)) == 0) {
            descriptors.release();
        }
    }

    private boolean isFull() {
        return oldestFirst.size() >= maxFiles || (retainedFiles.get() > evictAbove && !oldestFirst.isEmpty());
    }

    private synchronized void addToCache(OpenFile file) {
        for (int chances = oldestFirst.size(); isFull(); chances--) {
            OpenFile oldest = oldestFirst.iterator().next();
            if (chances > 0 && oldest.takeUsed()) {
                oldestFirst.remove(oldest);
                oldestFirst.add(oldest);
            } else {
                evict(oldest);
            }
        }
        oldestFirst.add(file);
    }

    /** A slice in memory. It counts towards the total until it is released. */
    private record CopiedSlice(ByteBuffer bytes, int firstBatchBytes, AtomicLong totalBytes) implements LogSlice {
        @Override
        public int sizeBytes() {
            return bytes.capacity();
        }

        @Override
        public void copyTo(ByteBuffer target, int skipBytes) {
            target.put(bytes.slice(skipBytes, target.remaining()));
        }

        @Override
        public boolean isUrgent() {
            return true;
        }

        @Override
        public void release() {
            totalBytes.addAndGet(-bytes.capacity());
        }
    }
}

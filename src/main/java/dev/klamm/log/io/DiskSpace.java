package dev.klamm.log.io;

import dev.klamm.config.LiveConfig;
import dev.klamm.config.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a reserve free on the disk of one log directory, so that a write is refused before it can fail halfway. Indexes,
 * checkpoints and deletions live on the reserve. Any thread may use this.
 *
 * <p>Between two measurements, what is written counts several times over, since other directories and programs may share
 * the disk. So the nearer the reserve comes, the more often a writer has to measure again.
 */
public final class DiskSpace {
    private static final Logger LOG = LoggerFactory.getLogger(DiskSpace.class);
    private static final long MAX_DEFAULT_RESERVE_BYTES = 256L << 20;
    private static final int DEFAULT_RESERVE_PARTS = 20;
    private static final int CAUTION = 4;

    /** With less than this, a write that fails has most likely failed for want of space. */
    private static final long NEXT_TO_NOTHING_BYTES = 1 << 20;

    private final Path directory;
    private final LiveConfig config;
    private final AtomicLong writtenBytes = new AtomicLong();
    private volatile long totalBytes;
    private volatile long usableBytes;
    private volatile long reserveBytes;
    private boolean refusing;

    public DiskSpace(Path directory, LiveConfig config) {
        this.directory = directory;
        this.config = config;
        measure();
    }

    /** -1 if the file system does not say. */
    public long totalBytes() {
        return totalBytes > 0 ? totalBytes : -1;
    }

    public long usableBytes() {
        return totalBytes > 0 ? usableBytes : -1;
    }

    /** Whether records of this size surely fit. It does not block. */
    public boolean admits(long bytes) {
        return leaves(reserveBytes, bytes);
    }

    /** Readers stall unless offsets and the ends of transactions can be written, so those may take half of the reserve. */
    public boolean admitsUsingReserve(long bytes) {
        return leaves(reserveBytes / 2, bytes);
    }

    /** As of the last measurement. */
    public boolean isLow() {
        return totalBytes > 0 && usableBytes - reserveBytes < NEXT_TO_NOTHING_BYTES;
    }

    public void onWritten(long bytes) {
        writtenBytes.addAndGet(bytes);
    }

    /** Blocks if it has to measure. The refusal is one that clients retry, and leaves the directory online. */
    public void require(long bytes, boolean vital) {
        if (!(vital ? admitsUsingReserve(bytes) : admits(bytes))) {
            measureOrRefuse(bytes, vital);
        }
    }

    /** Blocks. For small writes that cannot be repeated, so that they do not begin once the reserve is gone. */
    public synchronized void requireAny() {
        if (isExhausted() && usableBytes < reserveBytes / 2) {
            throw refusal();
        }
    }

    /** Runs a write that leaves all as it was if it fails. A failure on a full disk is then a refusal, and no fault. */
    public <T> T refusingIfFull(IoTask<T> write) throws IOException {
        try {
            return write.run();
        } catch (IOException e) {
            if (isExhausted()) {
                throw refusal();
            }
            throw e;
        }
    }

    /** As {@link #refusingIfFull}, with no result. */
    public void writeOrRefuse(IoStep write) throws IOException {
        refusingIfFull(() -> {
            write.run();
            return true;
        });
    }

    /** Blocks. */
    public synchronized boolean isExhausted() {
        measure();
        return totalBytes > 0 && usableBytes < NEXT_TO_NOTHING_BYTES;
    }

    /** Blocks. */
    public synchronized void measure() {
        long counted = writtenBytes.get();
        totalBytes = directory.toFile().getTotalSpace();
        usableBytes = directory.toFile().getUsableSpace();
        writtenBytes.addAndGet(-counted);
        reserveBytes = config.current()
                .find(Settings.LOG_DIR_MIN_FREE_BYTES)
                .orElse(Math.min(totalBytes / DEFAULT_RESERVE_PARTS, MAX_DEFAULT_RESERVE_BYTES));
        if (refusing && usableBytes - reserveBytes > Math.max(reserveBytes / 10, NEXT_TO_NOTHING_BYTES)) {
            refusing = false;
            LOG.info("The disk of {} has room again: {} bytes are free.", directory, usableBytes);
        }
    }

    private synchronized void measureOrRefuse(long bytes, boolean vital) {
        measure();
        if (totalBytes > 0 && usableBytes - bytes < (vital ? reserveBytes / 2 : reserveBytes)) {
            throw refusal();
        }
    }

    private synchronized DiskFullException refusal() {
        String report = "The disk of " + directory + " is nearly full: " + usableBytes + " bytes are free, and "
                + reserveBytes + " are held in reserve. Delete records or free space, and writes go on.";
        if (!refusing) {
            refusing = true;
            LOG.error("Writes are refused. {}", report);
        }
        return new DiskFullException(report);
    }

    private boolean leaves(long freeBytes, long bytes) {
        return usableBytes - CAUTION * writtenBytes.get() - bytes >= freeBytes || totalBytes == 0;
    }
}

package dev.klamm.log.segment;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.klamm.log.io.FileDescriptors;
import dev.klamm.log.io.FileOps;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The transactions whose abort markers lie in one segment, in the order of the markers. The file exists only if there
 * are any. Its entries are Kafka's: the version 0, and the four longs of an {@link AbortedTransaction}.
 *
 * <p>The newest entries wait in memory until a worker stores them. The monitor is never held across a system call.
 */
public final class TransactionIndex {
    public static final int ENTRY_BYTES = 34;
    private static final short VERSION = 0;
    private static final int BLOCK_ENTRIES = 512;

    private final Supplier<Path> path;
    private final long baseOffset;
    private final Object storeLock = new Object();
    private final List<AbortedTransaction> pending = new ArrayList<>();
    private int storedCount;
    private long lastStoredOffset = -1;
    private volatile long lastOffset = -1;
    /** Whether the file has changes that may not be on disk. Guarded by {@link #storeLock}. */
    private boolean unsynced;

    TransactionIndex(Supplier<Path> path, long baseOffset) {
        this.path = path;
        this.baseOffset = baseOffset;
    }

    /** Blocks. Whether the file ends inside an entry, or has one that cannot be right. */
    public static boolean isGarbled(Path path) throws IOException {
        if (!Files.exists(path)) {
            return false;
        }
        try (FileChannel channel = FileDescriptors.open(path, READ)) {
            int count = (int) (channel.size() / ENTRY_BYTES);
            return channel.size() % ENTRY_BYTES != 0 || !visitStored(channel, 0, count, TransactionIndex::isPlausible);
        }
    }

    /** Blocks. */
    public static long entryCount(Path path) throws IOException {
        return Files.exists(path) ? Files.size(path) / ENTRY_BYTES : 0;
    }

    /** The offset of the last marker, or -1. */
    public long lastOffset() {
        return lastOffset;
    }

    public synchronized int storedCount() {
        return storedCount;
    }

    synchronized int pendingCount() {
        return pending.size();
    }

    public synchronized void add(AbortedTransaction aborted) {
        pending.add(aborted);
        lastOffset = aborted.lastOffset();
    }

    /** Blocks. Accepts the file's entries unchecked. */
    void load() throws IOException {
        if (Files.exists(path.get())) {
            try (FileChannel channel = FileDescriptors.open(path.get(), READ)) {
                int count = (int) (channel.size() / ENTRY_BYTES);
                reset(count, count == 0 ? -1 : next(read(channel, count - 1, 1)).lastOffset());
            }
        }
    }

    /** Blocks. Truncates the index before the first entry that is not below the offset, or that does not rise. */
    public void keepBelow(long offset) throws IOException {
        synchronized (storeLock) {
            store(false);
            if (!Files.exists(path.get())) {
                return;
            }
            reset(0, -1);
            try (FileChannel channel = FileDescriptors.open(path.get(), READ, WRITE)) {
                visitStored(channel, 0, (int) (channel.size() / ENTRY_BYTES), entry -> {
                    boolean kept = entry.lastOffset() < offset && entry.lastOffset() > Math.max(0, lastOffset);
                    if (kept) {
                        reset(storedCount + 1, entry.lastOffset());
                    }
                    return kept;
                });
                channel.truncate((long) storedCount * ENTRY_BYTES);
                unsynced = true;
            }
        }
    }

    /** Blocks, unless there is nothing to do. */
    public void store(boolean durably) throws IOException {
        synchronized (storeLock) {
            List<AbortedTransaction> entries = copyOfPending();
            if (!entries.isEmpty()) {
                try (FileChannel channel = FileDescriptors.open(path.get(), CREATE, WRITE)) {
                    FileOps.writeFully(channel, encode(entries), (long) storedCount * ENTRY_BYTES);
                }
                unsynced = true;
                onStored(entries);
            }
            if (durably && unsynced) {
                // It may have been deleted from outside, which is damage to the index and no failure of the disk.
                try (FileChannel channel = FileDescriptors.open(path.get(), CREATE, WRITE)) {
                    channel.force(true);
                }
                FileOps.sync(path.get().resolveSibling("."));
                unsynced = false;
            }
        }
    }

    /** Does what {@link #visitFrom} does and returns true, unless that would have to read the file. */
    public synchronized boolean tryVisitFrom(long offset, Predicate<AbortedTransaction> visitor) {
        if (lastStoredOffset >= offset) {
            return false;
        }
        visit(pending, offset, visitor);
        return true;
    }

    /**
     * Blocks. Visits the entries whose markers are not below the offset, for as long as the visitor returns true.
     *
     * @throws DamagedSegmentException if the file is plainly not as it was written
     */
    public boolean visitFrom(long offset, Predicate<AbortedTransaction> visitor) throws IOException {
        List<AbortedTransaction> recent;
        int count;
        synchronized (this) {
            recent = copyOfPending();
            count = lastStoredOffset >= offset ? storedCount : 0;
        }
        if (count > 0) {
            try (FileChannel channel = FileDescriptors.open(path.get(), READ)) {
                int first = firstFrom(channel, count, offset);
                if (!visitStored(channel, first, count, entry -> visitor.test(requirePlausible(entry)))) {
                    return false;
                }
            } catch (NoSuchFileException | EOFException e) {
                throw new DamagedSegmentException(path.get(), baseOffset, "at its end, which is missing");
            }
        }
        return visit(recent, offset, visitor);
    }

    private static boolean visit(List<AbortedTransaction> entries, long offset, Predicate<AbortedTransaction> visitor) {
        for (AbortedTransaction entry : entries) {
            if (entry.lastOffset() >= offset && !visitor.test(entry)) {
                return false;
            }
        }
        return true;
    }

    private static boolean visitStored(FileChannel channel, int first, int end, Predicate<AbortedTransaction> visitor)
            throws IOException {
        for (int at = first; at < end; at += BLOCK_ENTRIES) {
            ByteBuffer block = read(channel, at, Math.min(BLOCK_ENTRIES, end - at));
            while (block.hasRemaining()) {
                if (!visitor.test(next(block))) {
                    return false;
                }
            }
        }
        return true;
    }

    public static boolean isPlausible(AbortedTransaction entry) {
        return entry.producerId() >= 0
                && entry.firstOffset() >= 0
                && entry.firstOffset() < entry.lastOffset()
                && entry.stableOffset() <= entry.lastOffset() + 1;
    }

    private AbortedTransaction requirePlausible(AbortedTransaction entry) {
        if (!isPlausible(entry) || entry.lastOffset() < baseOffset) {
            throw new DamagedSegmentException(path.get(), baseOffset, "in the entry " + entry);
        }
        return entry;
    }

    private int firstFrom(FileChannel channel, int count, long offset) throws IOException {
        int low = 0;
        for (int high = count; low < high; ) {
            int middle = (low + high) >>> 1;
            if (requirePlausible(next(read(channel, middle, 1))).lastOffset() < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static ByteBuffer read(FileChannel channel, int first, int count) throws IOException {
        ByteBuffer entries = ByteBuffer.allocate(count * ENTRY_BYTES);
        FileOps.readFully(channel, entries, (long) first * ENTRY_BYTES);
        return entries.flip();
    }

    /** Reads the entry at the buffer's position, and moves past it. */
    public static AbortedTransaction next(ByteBuffer entries) {
        entries.getShort();
        return new AbortedTransaction(entries.getLong(), entries.getLong(), entries.getLong(), entries.getLong());
    }

    private static ByteBuffer encode(List<AbortedTransaction> entries) {
        ByteBuffer bytes = ByteBuffer.allocate(entries.size() * ENTRY_BYTES);
        for (AbortedTransaction entry : entries) {
            bytes.putShort(VERSION)
                    .putLong(entry.producerId())
                    .putLong(entry.firstOffset())
                    .putLong(entry.lastOffset())
                    .putLong(entry.stableOffset());
        }
        return bytes.flip();
    }

    private synchronized List<AbortedTransaction> copyOfPending() {
        return List.copyOf(pending);
    }

    private synchronized void onStored(List<AbortedTransaction> entries) {
        pending.subList(0, entries.size()).clear();
        storedCount += entries.size();
        lastStoredOffset = entries.get(entries.size() - 1).lastOffset();
    }

    private synchronized void reset(int count, long offsetOfLastMarker) {
        storedCount = count;
        lastStoredOffset = offsetOfLastMarker;
        lastOffset = offsetOfLastMarker;
    }
}

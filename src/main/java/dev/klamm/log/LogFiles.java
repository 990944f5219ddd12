package dev.klamm.log;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.klamm.log.ProducerSnapshots.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * The files of one log, as its owner and the workers share them.
 *
 * <p>The owner reads volatile fields and takes no lock. Workers take two, in this order. The <em>flush lock</em> keeps
 * flushes and truncations apart, so that no flush vouches for bytes that were replaced. The <em>layout lock</em> is
 * shared by those who use segments and held alone by those who cut, replace or remove them. No flush holds it while a
 * segment's batches go to disk, so reads and retention never wait for that.
 */
final class LogFiles {
    /** Work on files. */
    interface Task<T> {
        T run() throws IOException;
    }

    /** A task with no result. */
    interface Step {
        void run() throws IOException;
    }

    /** The delete horizon of a log that was compacted before it was opened, until a {@link HorizonScan} has run. */
    static final long UNKNOWN_HORIZON = Long.MIN_VALUE;

    final Path folder;
    final LogDirectory directory;
    final LeaderEpochs epochs;
    final ProducerSnapshots snapshots;
    final Ledger.Slot ledger;
    /** Captured by the owner, and stored by the flush that makes them true. */
    final Queue<Snapshot> capturedSnapshots = new ConcurrentLinkedQueue<>();

    volatile long startOffset;
    volatile long highWatermark;
    volatile long flushedOffset;
    /** The remote tier is known to hold this log's records below this offset. */
    volatile long tieredOffset;
    /** Compaction has seen the keys below this offset. */
    volatile long cleanedOffset;
    /** When the tombstones and markers that the last compaction had to keep can all go. */
    volatile long deleteHorizonMs = Long.MAX_VALUE;
    /** The last compaction that the owner offered. */
    volatile @Nullable Compaction compaction;

    private final Lock flushLock = new ReentrantLock();
    private final ReadWriteLock layoutLock = new ReentrantReadWriteLock();
    /** Never empty. The last is the active one. */
    private volatile List<Segment> segments = List.of();

    private volatile long rolledBytes;
    /** The newest segment whose name is known to be on disk. */
    private @Nullable Segment durablyNamed;

    private boolean folderIsDurable;

    LogFiles(
            Path folder,
            LogDirectory directory,
            List<Segment> segments,
            LeaderEpochs epochs,
            ProducerSnapshots snapshots,
            Ledger.Slot ledger) {
        this.folder = folder;
        this.directory = directory;
        this.epochs = epochs;
        this.snapshots = snapshots;
        this.ledger = ledger;
        this.segments = List.copyOf(segments);
        this.rolledBytes = rolledBytes(segments);
    }

    List<Segment> segments() {
        return segments;
    }

    Segment active() {
        List<Segment> current = segments;
        return current.get(current.size() - 1);
    }

    /** The size of all segments but the active one. */
    long rolledBytes() {
        return rolledBytes;
    }

    long sizeBytes() {
        return rolledBytes + active().sizeBytes();
    }

    /** The segment that would hold the offset, or the first one, and all that follow it. */
    List<Segment> segmentsFrom(long offset) {
        List<Segment> current = segments;
        int low = 0;
        for (int high = current.size(); high - low > 1; ) {
            int middle = (low + high) >>> 1;
            if (current.get(middle).baseOffset() <= offset) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return current.subList(low, current.size());
    }

    <T> T reading(Task<T> task) throws IOException {
        layoutLock.readLock().lock();
        try {
            return task.run();
        } finally {
            layoutLock.readLock().unlock();
        }
    }

    /** The ledger stops vouching for the rolled segments meanwhile, so that a crash in between looks like no loss. */
    void rearranging(Step step) throws IOException {
        holding(layoutLock.writeLock(), () -> {
            ledger.noteRolledBytes(0);
            ledger.noteTransactionIndexes(0);
            step.run();
            ledger.noteRolledBytes(rolledBytes);
            noteTransactionIndexes();
        });
    }

    /** Most segments have none, so only their number can show that one is lost. */
    void noteTransactionIndexes() {
        int count = 0;
        for (Segment segment : segments) {
            count += segment.transactionIndex().hasStoredEntries() ? 1 : 0;
        }
        ledger.noteTransactionIndexes(count);
    }

    void betweenFlushes(Step step) throws IOException {
        holding(flushLock, step);
    }

    /** For those who are {@link #rearranging}. */
    void publish(List<Segment> next) {
        rolledBytes = rolledBytes(next);
        segments = List.copyOf(next);
    }

    /** Lowers the offsets that are checkpointed, and returns whether any lay past the given end. */
    boolean retractMarksTo(long endOffset) {
        long furthest = Math.max(Math.max(startOffset, highWatermark), Math.max(flushedOffset, cleanedOffset));
        startOffset = Math.min(startOffset, endOffset);
        highWatermark = Math.min(highWatermark, endOffset);
        flushedOffset = Math.min(flushedOffset, endOffset);
        cleanedOffset = Math.min(cleanedOffset, endOffset);
        return furthest > endOffset;
    }

    /** Begins a new active segment. The owner writes nothing meanwhile. */
    void roll(long baseOffset, long wallClockMs) throws IOException {
        holding(layoutLock.readLock(), () -> {
            Segment fresh = directory
                    .space()
                    .refusingIfFull(() -> Segment.create(folder, baseOffset, "", directory.openFiles()));
            active().indexMaxTimestamp();
            fresh.appendTimes().onFound(wallClockMs);
            List<Segment> next = new ArrayList<>(segments);
            next.add(fresh);
            publish(next);
            ledger.noteRolledBytes(rolledBytes);
        });
    }

    /** Frees the memory of index entries. It promises nothing about the disk. */
    void storeIndexes(Segment segment, boolean durably) throws IOException {
        holding(layoutLock.readLock(), () -> {
            if (isLive(segment)) {
                // Apart from the sync, which must never be tried again.
                directory.space().writeOrRefuse(() -> segment.storeIndexes(false));
                if (durably) {
                    segment.storeIndexes(true);
                }
            }
        });
    }

    /** Puts all that has been written on disk, with whatever recovery needs in order to trust it. */
    void flush() throws IOException {
        betweenFlushes(() -> {
            List<Segment> current = segments;
            Segment active = current.get(current.size() - 1);
            long target = active.endOffset();
            int first = current.size() - 1;
            while (first > 0 && !current.get(first - 1).isSettled()) {
                first--;
            }
            for (Segment rolled : current.subList(first, current.size() - 1)) {
                force(rolled);
                storeIndexes(rolled, true);
                rolled.setSettled(true);
            }
            force(active);
            holding(layoutLock.readLock(), () -> {
                if (isLive(active)) {
                    directory
                            .space()
                            .writeOrRefuse(() -> active.transactionIndex().store(false));
                    active.transactionIndex().store(true);
                }
                noteTransactionIndexes();
            });
            directory.space().writeOrRefuse(epochs::storeIfChanged);
            syncNames(active);
            storeSnapshots(active, target);
            flushedOffset = target;
        });
    }

    /** For those who hold the flush lock. A new log is not synced when it is made, so its first flush does that. */
    void syncNames(Segment active) throws IOException {
        if (!folderIsDurable) {
            PartitionFolder.syncTopicId(folder);
            Disks.sync(directory.path());
            folderIsDurable = true;
        }
        if (!active.equals(durablyNamed)) {
            Disks.sync(folder);
            durablyNamed = active;
        }
    }

    /** Removes the segments below the offset, which is the base of one. */
    void deleteBelow(long baseOffset) throws IOException {
        if (active().baseOffset() > flushedOffset) {
            Disks.sync(folder); // Or a power cut might leave the folder with no segment to tell the offset.
        }
        rearranging(() -> {
            List<Segment> kept = segmentsFrom(baseOffset);
            for (Segment segment : segments.subList(0, segments.size() - kept.size())) {
                discard(segment, SegmentNames.INDEXES);
            }
            publish(kept);
            // Not before: a crash may take back a start offset, and the records then need their epochs again.
            epochs.dropBelow(kept.get(0).baseOffset());
        });
    }

    /** Renames at once and unlinks later, since that takes long for a large file. Readers keep their descriptor. */
    void discard(Segment segment, List<String> indexes) throws IOException {
        segment.close();
        Path deleted = Disks.withSuffix(segment.path(), SegmentNames.DELETED);
        Files.move(segment.path(), deleted, ATOMIC_MOVE);
        for (String index : indexes) {
            Files.deleteIfExists(segment.sibling(index));
        }
        directory.removeLater(deleted);
    }

    boolean isLive(Segment segment) {
        return segmentsFrom(segment.baseOffset()).get(0).equals(segment);
    }

    private void force(Segment segment) throws IOException {
        OpenFile file = reading(() -> Optional.ofNullable(isLive(segment) ? segment.retain() : null))
                .orElse(null);
        if (file != null) {
            try {
                long startNanos = System.nanoTime();
                file.channel().force(false);
                directory.flushDurations.recordNanos(System.nanoTime() - startNanos);
            } finally {
                file.release();
            }
        }
    }

    private void storeSnapshots(Segment active, long target) throws IOException {
        for (Snapshot next; (next = capturedSnapshots.peek()) != null && next.offset() <= target; ) {
            if (next.offset() > active.baseOffset()) {
                storeIndexes(active, true);
            }
            directory.space().writeOrRefuse(() -> snapshots.store(capturedSnapshots.element()));
            capturedSnapshots.remove();
            long newest = next.offset();
            snapshots.deleteIf(
                    offset -> offset < newest && segmentsFrom(offset).get(0).baseOffset() != offset);
        }
    }

    private static long rolledBytes(List<Segment> segments) {
        long sizeBytes = 0;
        for (Segment segment : segments.subList(0, segments.size() - 1)) {
            sizeBytes += segment.sizeBytes();
        }
        return sizeBytes;
    }

    private static void holding(Lock lock, Step step) throws IOException {
        lock.lock();
        try {
            step.run();
        } finally {
            lock.unlock();
        }
    }
}

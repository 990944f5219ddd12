package dev.klamm.log;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.klamm.log.IndexFile.Entry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One file of batches with its indexes. One thread at a time extends or rewinds it; any may read what lies below
 * its size. Methods that declare an IOException block.
 */
final class Segment {
    private final Path folder;
    private final long baseOffset;
    private final String stage;
    private final IndexFile offsets;
    private final IndexFile times;
    private final TransactionIndex transactions;
    private final AppendTimes appendTimes = new AppendTimes();
    private final OpenFiles openFiles;
    private final Set<SegmentSlice> slices = ConcurrentHashMap.newKeySet();
    private volatile @Nullable OpenFile file;

    /** Raised after the end offset, so that whoever reads them in the other order sees no batch past that offset. */
    private volatile int sizeBytes;

    private volatile long endOffset;
    private volatile long maxTimestamp = Batches.NO_TIMESTAMP;
    private volatile long offsetOfMaxTimestamp;
    private volatile long firstTimestamp = Batches.NO_TIMESTAMP;
    private volatile boolean settled;
    private final AtomicInteger cuts = new AtomicInteger();
    private int lastIndexedPosition;
    private long lastIndexedTimestamp = Batches.NO_TIMESTAMP;

    /** @param stage what follows the usual names of the files: nothing, or a suffix of compaction's */
    Segment(Path folder, long baseOffset, String stage, OpenFiles openFiles) {
        this.folder = folder;
        this.baseOffset = baseOffset;
        this.endOffset = baseOffset;
        this.openFiles = openFiles;
        this.stage = stage;
        this.offsets = new IndexFile(() -> sibling(SegmentNames.OFFSET_INDEX + stage), IndexFile.OFFSET_ENTRY_BYTES);
        this.times = new IndexFile(() -> sibling(SegmentNames.TIME_INDEX + stage), IndexFile.TIME_ENTRY_BYTES);
        this.transactions = new TransactionIndex(() -> sibling(SegmentNames.TRANSACTION_INDEX + stage));
    }

    /** Makes the files of an empty segment, not yet durably. */
    static Segment create(Path folder, long baseOffset, String stage, OpenFiles openFiles) throws IOException {
        Segment segment = new Segment(folder, baseOffset, stage, openFiles);
        Disks.makeEmpty(segment.sibling(SegmentNames.TIME_INDEX + stage));
        Disks.makeEmpty(segment.sibling(SegmentNames.OFFSET_INDEX + stage));
        Descriptors.retrying(() -> Files.createFile(segment.path()));
        return segment;
    }

    /** Names are made when they are needed, since they would be the largest part of a segment in memory. */
    Path path() {
        return sibling(SegmentNames.LOG + stage);
    }

    Path sibling(String suffix) {
        return SegmentNames.of(folder, baseOffset, suffix);
    }

    long baseOffset() {
        return baseOffset;
    }

    /** The offset after the last batch, or the base offset if there is none. */
    long endOffset() {
        return endOffset;
    }

    int sizeBytes() {
        return sizeBytes;
    }

    long maxTimestamp() {
        return maxTimestamp;
    }

    /** The last offset of the first batch that has the greatest timestamp. */
    long offsetOfMaxTimestamp() {
        return offsetOfMaxTimestamp;
    }

    /** The greatest timestamp of the first batch. */
    long firstTimestamp() {
        return firstTimestamp;
    }

    AppendTimes appendTimes() {
        return appendTimes;
    }

    long modifiedMs() {
        return appendTimes.lastMs();
    }

    /** The time from which the segment's age counts. */
    long newestMs(long wallClockMs) {
        return appendTimes.newestMs(maxTimestamp, wallClockMs);
    }

    /** The time from which the wait of the segment's first record counts. */
    long oldestMs(long wallClockMs) {
        return firstTimestamp >= 0 ? appendTimes.oldestMs(firstTimestamp, wallClockMs) : newestMs(wallClockMs);
    }

    /** Whether the segment takes no more batches and is wholly on disk, with its indexes. */
    boolean isSettled() {
        return settled;
    }

    void setSettled(boolean settled) {
        this.settled = settled;
    }

    /** While this stays the same, the file only grows. */
    int cuts() {
        return cuts.get();
    }

    IndexFile offsetIndex() {
        return offsets;
    }

    IndexFile timeIndex() {
        return times;
    }

    TransactionIndex transactionIndex() {
        return transactions;
    }

    /** Takes in the batch that now follows the last one in the file. */
    void extend(ByteBuffer header, int indexIntervalBytes) {
        int position = sizeBytes;
        long lastOffset = Batches.lastOffset(header);
        long timestamp = Batches.maxTimestamp(header);
        if (position == 0) {
            firstTimestamp = timestamp;
        }
        if (timestamp > maxTimestamp) {
            offsetOfMaxTimestamp = lastOffset;
            maxTimestamp = timestamp;
        }
        if (position - lastIndexedPosition > indexIntervalBytes) {
            indexMaxTimestamp();
            offsets.add(lastOffset - baseOffset, position);
            lastIndexedPosition = position;
        }
        endOffset = lastOffset + 1;
        sizeBytes = position + Batches.sizeBytes(header);
    }

    /** The time index of a segment that was rolled or closed ends with its greatest timestamp. */
    void indexMaxTimestamp() {
        if (maxTimestamp > lastIndexedTimestamp) {
            times.add(maxTimestamp, (int) (offsetOfMaxTimestamp - baseOffset));
            lastIndexedTimestamp = maxTimestamp;
        }
    }

    /** Goes back to the position of the last entry of the offset index, from where the batches are taken in again. */
    void rewind(int position, @Nullable Entry lastTime, long timestampOfFirstBatch) {
        sizeBytes = position;
        endOffset = baseOffset;
        lastIndexedPosition = position;
        firstTimestamp = timestampOfFirstBatch;
        lastIndexedTimestamp = lastTime == null ? Batches.NO_TIMESTAMP : lastTime.key();
        maxTimestamp = lastIndexedTimestamp;
        offsetOfMaxTimestamp = baseOffset + (lastTime == null ? 0 : lastTime.value());
    }

    /** How many entries the fuller of the two indexes that grow by themselves holds in memory. */
    int pendingIndexEntries() {
        return Math.max(offsets.pendingCount(), transactions.lastOffset() < 0 ? 0 : transactions.pendingCount());
    }

    /** The time index goes first: an offset entry promises that the time index is complete up to it. */
    void storeIndexes(boolean durably) throws IOException {
        times.store(durably);
        offsets.store(durably);
        transactions.store(durably);
    }

    /** The file if it is open, for the caller to release. */
    @Nullable
    OpenFile tryRetain() {
        OpenFile open = file;
        return open != null && open.tryRetain() ? open : null;
    }

    /** The file, for the caller to release. */
    synchronized OpenFile retain() throws IOException {
        OpenFile open = tryRetain();
        if (open == null) {
            close();
            open = openFiles.open(path());
            file = open;
        }
        return open;
    }

    /** Closes the file once those who use it now have released it. */
    void close() {
        OpenFile open = file;
        if (open != null) {
            openFiles.evict(open);
        }
    }

    /** Closes the file if it has not been used since the last call, and returns whether that is so. */
    boolean closeIfIdle() {
        OpenFile open = file;
        if (open != null && open.takeUsed()) {
            return false;
        }
        close();
        return true;
    }

    /** The slice takes over the caller's hold on the file. */
    SegmentSlice slice(OpenFile retained, int position, int sliceBytes, int firstBatchBytes) {
        SegmentSlice slice = new SegmentSlice(retained, position, sliceBytes, firstBatchBytes, slices);
        slices.add(slice);
        return slice;
    }

    /** Durably cuts the file to the segment's size. A link, and slices that reach past the cut, keep the old file. */
    void cutFile() throws IOException {
        cuts.incrementAndGet();
        if (Disks.isLinked(path())
                || slices.stream().anyMatch(slice -> slice.position() + slice.sizeBytes() > sizeBytes)) {
            Path copy = folder.resolve("truncation" + Disks.TEMPORARY);
            Disks.copy(path(), 0, sizeBytes, copy);
            Files.move(copy, path(), ATOMIC_MOVE);
            Disks.sync(folder);
            close();
            file = null;
            slices.clear();
        } else {
            OpenFile open = retain();
            try {
                open.truncate(sizeBytes);
            } finally {
                open.release();
            }
        }
        // A cut is no append. This fails on another user's file, whose records are then merely kept for longer.
        path().toFile().setLastModified(modifiedMs());
    }
}

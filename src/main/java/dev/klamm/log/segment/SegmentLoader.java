package dev.klamm.log.segment;

import static dev.klamm.log.segment.BatchChecker.BAD_CHECKSUM;
import static dev.klamm.log.segment.BatchChecker.NO_BATCH;
import static dev.klamm.log.segment.BatchChecker.OUT_OF_ORDER;

import dev.klamm.log.segment.IndexFile.Entry;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a segment's state from its files: it keeps the indexes as far as they can be trusted, and reads the batches
 * from there on. A clean start, recovery, index rebuilds and truncation all use it.
 */
public final class SegmentLoader {
    private final Segment segment;
    private final int indexIntervalBytes;
    private final long fileBytes;
    private final int readableBytes;

    private boolean indexesOutliveFile;

    public SegmentLoader(Segment segment, int indexIntervalBytes) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(segment.path(), BasicFileAttributes.class);
        this.segment = segment;
        this.indexIntervalBytes = indexIntervalBytes;
        this.fileBytes = attributes.size();
        this.readableBytes = (int) Math.min(fileBytes, Integer.MAX_VALUE);
        segment.appendTimes().onFound(attributes.lastModifiedTime().toMillis());
        segment.verifyReadsBelow(readableBytes);
    }

    /** Loads a sealed segment, reading little unless an index must be rebuilt. Returns what is corrupt, or null. */
    public @Nullable String loadSealed() throws IOException {
        IndexFile offsets = segment.offsetIndex();
        IndexFile times = segment.timeIndex();
        boolean loaded = offsets.load() && times.load();
        Entry last = offsets.last(entry -> true);
        indexesOutliveFile = (last != null && last.value() >= fileBytes) || (fileBytes == 0 && times.count() > 0);
        if (!loaded || !rewindTo(last, times.last(entry -> true))) {
            String corruption = dropIndexesUnlessCorrupt();
            if (corruption != null) {
                return corruption;
            }
        }
        segment.transactionIndex().load();
        String corruption = readOn(Long.MAX_VALUE, false, header -> {});
        if (corruption == null) {
            segment.indexMaxTimestamp();
            if (offsets.pendingCount() + times.pendingCount() > 0) {
                segment.storeIndexes(true);
            }
            segment.setSealed(true);
        }
        return corruption;
    }

    /** After {@link #loadSealed}: whether the indexes named batches past the file's end, as they do if it was cut. */
    public boolean didIndexesOutliveFile() {
        return indexesOutliveFile;
    }

    /** Loads a damaged segment, which once ended at this offset, and leaves its files as they are. */
    public void loadDamaged(long endOffset) throws IOException {
        segment.offsetIndex().load();
        segment.timeIndex().load();
        segment.transactionIndex().load();
        segment.assumeExtent(readableBytes, endOffset);
    }

    /** Drops the index entries from this offset on, and rewinds the segment to a batch that is not past it. */
    public void rewindBelow(long offset) throws IOException {
        if (!rewindByIndexBelow(offset)) {
            dropIndexes();
        }
    }

    /** Loads the batches below an offset at which a flushed batch ends. Returns what is corrupt, or null. */
    public @Nullable String loadFlushedBelow(long offset) throws IOException {
        String corruption = rewindByIndexBelow(offset) ? null : dropIndexesUnlessCorrupt();
        corruption = corruption != null ? corruption : readOn(offset, true, header -> {});
        boolean stoppedEarly = segment.endOffset() < offset && segment.sizeBytes() < fileBytes;
        return corruption == null && stoppedEarly ? OUT_OF_ORDER : corruption;
    }

    private boolean rewindByIndexBelow(long offset) throws IOException {
        long relative = offset - segment.baseOffset();
        segment.setSealed(false);
        Entry last = segment.offsetIndex().keepWhile(entry -> entry.key() < relative && entry.value() > 0);
        Entry lastTime = segment.timeIndex().keepWhile(entry -> entry.value() < relative);
        return rewindTo(last, lastTime);
    }

    /** Reads on from the segment's current size, up to the limit. Stops at a corrupt batch, and returns the reason. */
    public @Nullable String readOn(long limitOffset, boolean checkingCrc, Consumer<ByteBuffer> headers)
            throws IOException {
        if (fileBytes == 0) {
            return null;
        }
        try (SegmentReader reader = new SegmentReader(segment, readableBytes)) {
            BatchCursor cursor = checkingCrc ? reader.cursor().scanning() : reader.cursor();
            for (cursor.moveTo(segment.sizeBytes()); cursor.position() < fileBytes; cursor.next()) {
                if (!cursor.atBatch()) {
                    return NO_BATCH;
                }
                ByteBuffer header = cursor.header();
                if (Batches.baseOffset(header) < segment.endOffset()
                        || Batches.baseOffset(header) - segment.baseOffset()
                                > Integer.MAX_VALUE - Batches.lastOffsetDelta(header)) {
                    return OUT_OF_ORDER;
                }
                if (Batches.lastOffset(header) >= limitOffset) {
                    break;
                }
                if (checkingCrc && !cursor.hasValidCrc()) {
                    return BAD_CHECKSUM;
                }
                if (checkingCrc && Batches.baseOffset(header) > segment.endOffset() && overlapsNext(cursor)) {
                    return OUT_OF_ORDER;
                }
                segment.extend(cursor.header(), indexIntervalBytes);
                headers.accept(cursor.headerOrMarker());
            }
        }
        return null;
    }

    /** The checksum does not cover a batch's offset, so one that is too high shows only against the next batch. */
    private static boolean overlapsNext(BatchCursor cursor) throws IOException {
        int position = cursor.position();
        long lastOffset = Batches.lastOffset(cursor.header());
        cursor.next();
        boolean overlaps =
                cursor.atBatch() && Batches.baseOffset(cursor.header()) <= lastOffset && cursor.hasValidCrc();
        cursor.moveTo(position);
        return overlaps;
    }

    /** If the batches are at fault, the offset index is the only way to find the intact ones after the damage. */
    private @Nullable String dropIndexesUnlessCorrupt() throws IOException {
        try (SegmentReader reader = new SegmentReader(segment, readableBytes)) {
            BatchCursor cursor = reader.cursor();
            while (cursor.atBatch()) {
                cursor.next();
            }
            if (!cursor.atEnd()) {
                return NO_BATCH;
            }
        }
        dropIndexes();
        return null;
    }

    /** Returns false if the last entries of the indexes disagree with the batches or with each other. */
    private boolean rewindTo(@Nullable Entry last, @Nullable Entry lastTime) throws IOException {
        if (last == null && lastTime == null) {
            segment.rewind(0, null, Batches.NO_TIMESTAMP);
            return true;
        }
        try (SegmentReader reader = new SegmentReader(segment, readableBytes)) {
            BatchCursor cursor = reader.cursor();
            if (!cursor.atBatch()) {
                return false;
            }
            long firstTimestamp = Batches.maxTimestamp(cursor.header());
            long indexedTimestamp = lastTime == null ? Batches.NO_TIMESTAMP : lastTime.key();
            if (last != null && (!reader.moveTo(last) || Batches.maxTimestamp(cursor.header()) > indexedTimestamp)) {
                return false;
            }
            if (last != null && !reader.confirmsOffset(last)) {
                return false;
            }
            if (lastTime != null && !reader.confirms(lastTime)) {
                return false;
            }
            segment.rewind(last == null ? 0 : last.value(), lastTime, firstTimestamp);
            return true;
        }
    }

    /** Empties both indexes if either is missing or wrong, since each is usable only with the other. */
    void dropIndexes() throws IOException {
        segment.offsetIndex().keepWhile(entry -> false);
        segment.timeIndex().keepWhile(entry -> false);
        segment.rewind(0, null, Batches.NO_TIMESTAMP);
    }
}

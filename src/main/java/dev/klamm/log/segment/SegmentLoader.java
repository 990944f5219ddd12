package dev.klamm.log.segment;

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

    public SegmentLoader(Segment segment, int indexIntervalBytes) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(segment.path(), BasicFileAttributes.class);
        this.segment = segment;
        this.indexIntervalBytes = indexIntervalBytes;
        this.fileBytes = attributes.size();
        this.readableBytes = (int) Math.min(fileBytes, Integer.MAX_VALUE);
        segment.appendTimes().onFound(attributes.lastModifiedTime().toMillis());
    }

    /** Loads a sealed segment, reading little unless an index must be rebuilt. Returns what is corrupt, or null. */
    public @Nullable String loadSealed() throws IOException {
        IndexFile offsets = segment.offsetIndex();
        IndexFile times = segment.timeIndex();
        if (!offsets.load() || !times.load() || !rewindTo(offsets.last(entry -> true), times.last(entry -> true))) {
            dropIndexes();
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

    /** Drops the index entries from this offset on, and rewinds the segment to a batch that is not past it. */
    public void rewindBelow(long offset) throws IOException {
        long relative = offset - segment.baseOffset();
        segment.setSealed(false);
        Entry last = segment.offsetIndex().keepWhile(entry -> entry.key() < relative && entry.value() > 0);
        Entry lastTime = segment.timeIndex().keepWhile(entry -> entry.value() < relative);
        if (!rewindTo(last, lastTime)) {
            dropIndexes();
        }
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
                    return "no whole batch begins there";
                }
                ByteBuffer header = cursor.header();
                if (Batches.baseOffset(header) < segment.endOffset()
                        || Batches.baseOffset(header) - segment.baseOffset()
                                > Integer.MAX_VALUE - Batches.lastOffsetDelta(header)) {
                    return "the offset of the batch there is out of order";
                }
                if (Batches.lastOffset(header) >= limitOffset) {
                    break;
                }
                if (checkingCrc && !cursor.hasValidCrc()) {
                    return "the batch there does not match its checksum";
                }
                segment.extend(header, indexIntervalBytes);
                headers.accept(cursor.headerOrMarker());
            }
        }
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

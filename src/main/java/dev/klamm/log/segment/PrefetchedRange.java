package dev.klamm.log.segment;

import dev.klamm.log.io.LogSlice;
import dev.klamm.log.io.OpenFile;
import dev.klamm.log.segment.IndexFile.Entry;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A range of a segment that a worker has just loaded into the page cache, with the index entries that point into it. An
 * event loop can find a batch there without waiting for the disk.
 *
 * @param startOffset the batch at the start position holds this offset, or is the next after it
 * @param endOffset every batch that begins in the range lies wholly below it
 */
public record PrefetchedRange(
        Segment segment, long startOffset, int startPosition, long endOffset, int endPosition, List<Entry> index) {
    /** Entries at the default interval are at most 68 batches apart. A sparser index leaves the search to a worker. */
    private static final int MAX_BATCHES_SCANNED = 128;

    public int sizeBytes() {
        return endPosition - startPosition;
    }

    /** Estimates the bytes below an offset in the range, as if all records had the same size. */
    public int roughBytesBelow(long offset) {
        return (int) (sizeBytes() * ((double) (offset - startOffset) / (endOffset - startOffset)));
    }

    public boolean spans(long offset) {
        return offset >= startOffset && offset <= endOffset;
    }

    /** The slice that a worker would read at an offset in the range, or null if the read needs a worker. */
    public @Nullable LogSlice tryRead(long offset, long limitOffset, int maxBytes) {
        OpenFile file = limitOffset >= endOffset ? segment.tryRetain() : null;
        if (file == null) {
            return null;
        }
        try (var reader = new SegmentReader(segment, file, endPosition)) {
            if (!seek(reader, offset)) {
                return null;
            }
            int position = reader.cursor().position();
            int firstBatchBytes = Batches.sizeBytes(reader.cursor().header());
            boolean isCutShort = maxBytes > endPosition - position && endPosition < segment.sizeBytes();
            int sliceBytes = SegmentSlice.sizeFor(endPosition - position, firstBatchBytes, maxBytes);
            return isCutShort || !file.tryRetain() ? null : segment.slice(file, position, sliceBytes, firstBatchBytes);
        } catch (IOException e) {
            return null; // The worker gets the same error, and reports it.
        }
    }

    private boolean seek(SegmentReader reader, long offset) throws IOException {
        BatchCursor cursor = reader.cursor();
        Entry entry = IndexFile.lastOf(index.size(), index::get, each -> each.key() <= offset - segment.baseOffset());
        if (entry == null) {
            cursor.moveTo(startPosition);
        } else if (entry.value() < startPosition || !reader.moveTo(entry)) {
            return false;
        }
        for (int steps = 0; steps < MAX_BATCHES_SCANNED && cursor.atBatch(); steps++, cursor.next()) {
            if (Batches.lastOffset(cursor.header()) >= offset) {
                return true;
            }
        }
        return false;
    }
}

package dev.klamm.log.segment;

import dev.klamm.log.io.OpenFile;
import dev.klamm.log.io.PageCache;
import dev.klamm.log.segment.IndexFile.Entry;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.jspecify.annotations.Nullable;

/**
 * Finds batches in one segment, on a worker. An index entry is used only if it matches the batch that it points to, so
 * a corrupt index makes a search slow and not wrong.
 */
public final class SegmentReader implements AutoCloseable {
    /** The default of {@code index.interval.bytes}, which bounds the index entries in a {@link PrefetchedRange}. */
    private static final int ENTRY_EVERY_BYTES = 4096;

    private final Segment segment;
    private final OpenFile file;
    private final int sizeBytes;
    private final BatchCursor cursor;

    public SegmentReader(Segment segment) throws IOException {
        this(segment, segment.sizeBytes());
    }

    SegmentReader(Segment segment, int sizeBytes) throws IOException {
        this(segment, segment.retain(), sizeBytes);
    }

    /** Takes over the caller's reference to the file. */
    SegmentReader(Segment segment, OpenFile file, int sizeBytes) {
        this.segment = segment;
        this.sizeBytes = sizeBytes;
        this.file = file;
        this.cursor = new BatchCursor(file.channel(), sizeBytes);
    }

    public BatchCursor cursor() {
        return cursor;
    }

    /** True at a batch, and false at the end of the segment. At anything else it throws. */
    public boolean hasBatch() throws IOException {
        if (cursor.atEnd()) {
            return false;
        }
        if (!cursor.atBatch()) {
            throw damaged();
        }
        return true;
    }

    /** The whole batch at the cursor, with its CRC checked. It is valid until the cursor is used again. */
    public ByteBuffer checkedBatch() throws IOException {
        if (!cursor.hasValidCrc()) {
            throw damaged();
        }
        ByteBuffer batch = cursor.batch();
        return batch.slice(batch.position(), Batches.sizeBytes(batch));
    }

    /** Moves to the batch that holds the offset, or else the next one, and returns whether there is one. */
    public boolean seek(long offset) throws IOException {
        if (!moveTo(segment.offsetIndex().last(entry -> entry.key() <= offset - segment.baseOffset()))) {
            cursor.moveTo(0);
        }
        while (cursor.atBatch() && Batches.lastOffset(cursor.header()) < offset) {
            cursor.next();
        }
        return hasBatch();
    }

    /** Moves to the batch of an entry of the offset index, and returns whether it is there. */
    boolean moveTo(@Nullable Entry entry) throws IOException {
        if (entry == null) {
            return false;
        }
        cursor.moveTo(entry.value());
        // A Kafka follower indexes a whole fetch at once: the position of its first batch, the offset of its last.
        return cursor.atBatch()
                && Batches.baseOffset(cursor.header()) >= segment.baseOffset() + (entry.value() > 0 ? 1 : 0)
                && Batches.lastOffset(cursor.header()) <= segment.baseOffset() + entry.key();
    }

    /** Whether a time index entry matches the max timestamp of the batch that it points to. */
    boolean confirms(Entry time) throws IOException {
        try {
            return time.value() >= 0
                    && seek(segment.baseOffset() + time.value())
                    && Batches.maxTimestamp(cursor.header()) == time.key();
        } catch (CorruptRecordException e) {
            return false;
        }
    }

    /** The offset of the last entry of the time index that passes the test. No earlier batch has a greater time. */
    public long offsetOfLastTime(Predicate<Entry> test) throws IOException {
        Entry time = segment.timeIndex().last(test);
        return segment.baseOffset() + (time != null && confirms(time) ? time.value() : 0);
    }

    /** The offset after the last batch that begins within that many bytes of the cursor. It moves the cursor. */
    public long endOffsetWithin(int maxBytes) throws IOException {
        int position = cursor.position();
        long endPosition = (long) position + Math.max(1, maxBytes);
        long endOffset = segment.endOffset();
        if (endPosition < sizeBytes) {
            if (!moveTo(segment.offsetIndex().last(entry -> entry.value() < endPosition))) {
                cursor.moveTo(position);
            }
            for (; cursor.position() < endPosition && cursor.atBatch(); cursor.next()) {
                endOffset = Batches.lastOffset(cursor.header()) + 1;
            }
        }
        return endOffset;
    }

    /** From the batch at the cursor up to but excluding the batch that holds the limit. Null if that is empty. */
    public @Nullable SegmentSlice slice(long limitOffset, int maxBytes) throws IOException {
        if (Batches.lastOffset(cursor.header()) >= limitOffset) {
            return null;
        }
        int position = cursor.position();
        int firstBatchBytes = Batches.sizeBytes(cursor.header());
        int sliceBytes = SegmentSlice.sizeFor(positionOfLimit(limitOffset) - position, firstBatchBytes, maxBytes);
        PageCache.warm(file, position, sliceBytes);
        return segment.slice(segment.retain(), position, sliceBytes, firstBatchBytes);
    }

    /** Prefetches up to that many bytes from the start of a slice read at the offset. Null if nothing follows it. */
    public @Nullable PrefetchedRange prefetch(SegmentSlice slice, long offset, long limitOffset, int rangeBytes)
            throws IOException {
        int start = (int) slice.position();
        int availableBytes = positionOfLimit(limitOffset) - start;
        if (availableBytes <= slice.sizeBytes()) {
            return null;
        }
        int wantedBytes = Math.min(availableBytes, Math.max(slice.sizeBytes(), rangeBytes));
        List<Entry> index =
                segment.offsetIndex().after(entry -> entry.value() < start, wantedBytes / ENTRY_EVERY_BYTES + 2);
        cursor.moveTo(start);
        long endOffset = Math.min(limitOffset, endOffsetWithin(wantedBytes));
        PageCache.warm(file, (long) start + slice.sizeBytes(), wantedBytes - slice.sizeBytes());
        return new PrefetchedRange(segment, offset, start, endOffset, start + wantedBytes, index);
    }

    @Override
    public void close() {
        file.release();
    }

    private int positionOfLimit(long limitOffset) throws IOException {
        return limitOffset < segment.endOffset() && seek(limitOffset) ? cursor.position() : sizeBytes;
    }

    private CorruptRecordException damaged() {
        return new CorruptRecordException(segment.path() + " is damaged at byte " + cursor.position() + ".");
    }
}

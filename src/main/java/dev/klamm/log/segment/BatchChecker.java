package dev.klamm.log.segment;

import dev.klamm.log.segment.IndexFile.Entry;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Walks over a segment's batches in order, and tells the intact from the damaged. All calls may block.
 *
 * <p>A batch's checksum covers neither its offset nor its leader epoch, so those are checked against its neighbours.
 * Compaction leaves gaps between offsets, and a log that Kafka wrote may have epochs that fall. So neither is damage by
 * itself.
 */
public final class BatchChecker {
    static final String NO_BATCH = "no whole batch begins there";
    static final String BAD_CHECKSUM = "the batch there does not match its checksum";
    static final String OUT_OF_ORDER = "the offset of the batch there is out of order";

    private final Segment segment;
    private final BatchCursor cursor;
    private final LongToIntFunction epochAt;

    private long nextOffset;
    private int lastEpoch;
    /** Whether the last fault was an overlap with the next batch, of which either batch may be the cause. */
    private boolean nextIsInDoubt;

    /**
     * Begins at the cursor.
     *
     * @param nextOffset the offset after the batch before the cursor
     * @param lastEpoch the leader epoch of that batch, if it has been read
     * @param epochAt the leader epoch at each offset, as the log has recorded it
     */
    public BatchChecker(
            Segment segment,
            BatchCursor cursor,
            long nextOffset,
            @Nullable Integer lastEpoch,
            LongToIntFunction epochAt) {
        this.segment = segment;
        this.cursor = cursor;
        this.nextOffset = nextOffset;
        this.epochAt = epochAt;
        this.lastEpoch = lastEpoch != null ? lastEpoch : epochAt.applyAsInt(nextOffset - 1);
    }

    /** The offset after the last intact batch. */
    public long nextOffset() {
        return nextOffset;
    }

    /** What is wrong with the batch at the cursor, or null if it is intact. */
    public @Nullable String fault() throws IOException {
        nextIsInDoubt = false;
        if (!cursor.atBatch()) {
            return NO_BATCH;
        }
        if (!cursor.hasValidCrc()) {
            return BAD_CHECKSUM;
        }
        ByteBuffer header = cursor.header();
        long baseOffset = Batches.baseOffset(header);
        long span = Batches.lastOffsetDelta(header) + 1L;
        if (baseOffset < nextOffset || baseOffset > segment.endOffset() - span) {
            return OUT_OF_ORDER;
        }
        int epoch = Batches.leaderEpoch(header);
        boolean epochFits = epoch == lastEpoch || Batches.isLegacy(header) || epoch == epochAt.applyAsInt(baseOffset);
        return baseOffset == nextOffset && epochFits ? null : faultBesideNext(baseOffset, span, epoch, epochFits);
    }

    /** Moves past the batch at the cursor, which is intact. */
    public void pass() throws IOException {
        nextOffset = Batches.lastOffset(cursor.header()) + 1;
        lastEpoch = Batches.leaderEpoch(cursor.header());
        cursor.next();
    }

    /** Passes the batches that begin before the position. Returns that position, or that of the first damaged one. */
    int passIntactBelow(int endPosition) throws IOException {
        while (cursor.position() < endPosition && fault() == null) {
            pass();
        }
        return Math.min(endPosition, cursor.position());
    }

    /**
     * After a fault, moves to the next intact batch or to the end. It goes by the damaged batch's length and by the
     * offset index. It never searches the bytes, since a record's value may look like a batch.
     */
    public void skipDamage() throws IOException {
        int damagedPosition = cursor.position();
        for (int batches = nextIsInDoubt ? 2 : 1; batches > 0 && cursor.atBatch(); batches--) {
            cursor.next();
        }
        if (cursor.position() > damagedPosition && fault() == null) {
            return;
        }
        for (Entry entry = entryAfter(damagedPosition); entry != null; entry = entryAfter(entry.value())) {
            cursor.moveTo(entry.value());
            if (fault() == null && Batches.lastOffset(cursor.header()) <= segment.baseOffset() + entry.key()) {
                return;
            }
        }
        cursor.moveTo(Integer.MAX_VALUE);
    }

    private @Nullable String faultBesideNext(long baseOffset, long span, int epoch, boolean epochFits)
            throws IOException {
        int position = cursor.position();
        cursor.next();
        boolean hasNext = cursor.atBatch();
        long nextBase = hasNext ? Batches.baseOffset(cursor.header()) : Long.MAX_VALUE;
        int nextEpoch = hasNext ? Batches.leaderEpoch(cursor.header()) : epochAt.applyAsInt(baseOffset + span);
        cursor.moveTo(position);
        if (baseOffset > nextOffset && nextBase < baseOffset + span) {
            nextIsInDoubt = nextBase != nextOffset + span;
            return OUT_OF_ORDER;
        }
        boolean breaksOrder = lastEpoch <= nextEpoch && (epoch < lastEpoch || epoch > nextEpoch);
        return !epochFits && breaksOrder ? "the leader epoch of the batch there is out of order" : null;
    }

    private @Nullable Entry entryAfter(int position) throws IOException {
        return segment.offsetIndex().after(entry -> entry.value() <= position, 1).stream()
                .findAny()
                .orElse(null);
    }
}

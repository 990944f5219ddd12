package dev.klamm.log.repair;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.DamagedSegmentException;
import dev.klamm.log.segment.IndexFile.Entry;
import dev.klamm.log.segment.Segment;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Iterator;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Compares a segment's three indexes with its batches, which it is given in order. All calls block. */
final class IndexCheck {
    /** How many entries of the transaction index are in memory at a time. */
    private static final int ABORTS_AT_ONCE = 4096;

    private final Segment segment;
    private final AbortReplay replay;
    private final Iterator<Entry> offsets;
    private final Iterator<Entry> times;
    private final Queue<AbortedTransaction> aborts = new ArrayDeque<>();

    private @Nullable Entry offset;
    private @Nullable Entry time;
    /** The marker of the next entry that is to be read into {@link #aborts} lies here or later. */
    private long abortsFrom;

    private boolean wrong;

    IndexCheck(Segment segment, AbortReplay replay) throws IOException {
        this.segment = segment;
        this.replay = replay;
        Iterator<Entry> storedOffsets = segment.offsetIndex().entries();
        Iterator<Entry> storedTimes = segment.timeIndex().entries();
        this.wrong = storedOffsets == null || storedTimes == null;
        this.offsets = requireNonNullElse(storedOffsets, Collections.emptyIterator());
        this.times = requireNonNullElse(storedTimes, Collections.emptyIterator());
        this.offset = nextOf(offsets);
        this.time = nextOf(times);
    }

    /** The header is enough, unless the batch is a marker. */
    void onBatch(ByteBuffer batch, int position) throws IOException {
        long relativeLast = Batches.lastOffset(batch) - segment.baseOffset();
        for (; offset != null && offset.value() <= position; offset = nextOf(offsets)) {
            // A Kafka follower indexes a whole fetch at once: the position of its first batch, the offset of its last.
            wrong |= offset.value() != position
                    || offset.key() < relativeLast
                    || offset.key() >= segment.endOffset() - segment.baseOffset();
        }
        for (; time != null && time.value() <= relativeLast; time = nextOf(times)) {
            wrong |= time.key() != Batches.maxTimestamp(batch);
        }
        AbortedTransaction derived = replay.next(batch);
        if (Batches.isControl(batch)) {
            AbortedTransaction stored = nextAbort();
            boolean isOfThisMarker = stored != null && stored.lastOffset() == Batches.lastOffset(batch);
            wrong |= !replay.agrees(isOfThisMarker ? aborts.remove() : null, derived);
        }
    }

    /** For a scan that has ended at this offset. An active segment may have later entries. */
    boolean isWrong(long endOffset, boolean isActive) throws IOException {
        AbortedTransaction unmatched = nextAbort();
        boolean hasMore = offset != null || time != null || unmatched != null;
        return wrong || (hasMore && !isActive) || (unmatched != null && unmatched.lastOffset() < endOffset);
    }

    private @Nullable AbortedTransaction nextAbort() throws IOException {
        if (aborts.isEmpty() && !wrong) {
            try {
                segment.transactionIndex().visitFrom(abortsFrom, entry -> {
                    abortsFrom = entry.lastOffset() + 1;
                    return aborts.add(entry) && aborts.size() < ABORTS_AT_ONCE;
                });
            } catch (DamagedSegmentException e) {
                wrong = true;
            }
        }
        return aborts.peek();
    }

    private static @Nullable Entry nextOf(Iterator<Entry> entries) {
        return entries.hasNext() ? entries.next() : null;
    }
}

package dev.klamm.share.delivery;

import dev.klamm.share.delivery.OffsetRanges.Range;
import dev.klamm.share.state.DeliveryState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the records for one fetch, from the log's batches in their order. A batch of available records costs only
 * arithmetic, so batches of one record are cheap too.
 *
 * <p>A record that crashes its consumer fails the delivery of all that came with it. So records that have used half of
 * their attempts are not mixed with others, each further attempt takes half of those that failed together, and the last
 * attempt takes one record.
 */
public final class Acquisition {
    /**
     * How many records a fetch wants.
     *
     * @param batchSize after so many records, the next batch begins another {@link AcquiredRange}
     * @param strict whether {@code maxRecords} may end within a batch ({@code record_limit})
     */
    public record Limits(int maxRecords, int batchSize, boolean strict) {}

    private final RecordWindow window;
    private final DeliveryRules rules;
    private final int batchSize;
    private final List<AcquiredRange> ranges = new ArrayList<>();
    private boolean strict;
    private boolean hasSuspects;
    private long recordsLeft;
    private long windowLeft;
    private boolean complete;
    private @Nullable Range<RecordStatus> available;
    /** The range that is still growing. Its count is 0 until a record is chosen. */
    private long openFirst;

    private long openLast;
    private short openCount;

    Acquisition(RecordWindow window, Limits limits, DeliveryRules rules) {
        this.window = window;
        this.rules = rules;
        this.batchSize = limits.batchSize();
        this.strict = limits.strict();
        this.recordsLeft = limits.maxRecords();
        this.windowLeft = rules.maxRecordLocks() - window.deliveredCount();
    }

    /** Whether no further batch is needed. */
    public boolean isComplete() {
        return complete || recordsLeft <= 0;
    }

    /** For offsets with nothing to deliver: a gap of compaction, a marker, or aborted records. */
    public void skip(long firstOffset, long lastOffset) {
        archiveAvailable(window, firstOffset, lastOffset);
        available = null;
    }

    /** Returns whether any of the batch's records was chosen. */
    public boolean offer(long firstOffset, long lastOffset) {
        boolean hasRoom = windowLeft > 0;
        boolean chosen = false;
        for (long from = firstOffset; from <= lastOffset && !complete; ) {
            if (available == null
                    || available.last() < from
                    || (!hasRoom && available.value().deliveryCount() == 0)) {
                available = window.availableFrom(from, hasRoom);
            }
            if (available != null && available.first() > lastOffset) {
                break;
            }
            long allowed = available == null ? 0 : allowanceFor(available);
            if (available == null || allowed <= 0) {
                complete = true;
                break;
            }
            long first = Math.max(from, available.first());
            long count = Math.min(allowed, Math.min(lastOffset, available.last()) - first + 1);
            choose(first, count, available.value().deliveryCount(), !chosen && !strict);
            chosen = true;
            from = first + count;
        }
        return chosen;
    }

    private long allowanceFor(Range<RecordStatus> range) {
        int failures = range.value().deliveryCount();
        if (openCount == 0 && rules.isSuspect(failures)) {
            hasSuspects = true;
            strict = true;
            recordsLeft = Math.min(recordsLeft, rules.isLastAttempt(failures) ? 1 : Math.max(1, range.size() / 2));
        } else if ((hasSuspects || rules.isSuspect(failures)) && failures + 1 != openCount) {
            return 0;
        }
        long allowed = strict ? recordsLeft : Long.MAX_VALUE;
        return failures > 0 ? allowed : Math.min(allowed, windowLeft + (strict ? 0 : rules.maxOvershoot()));
    }

    private void choose(long first, long count, short failures, boolean mayEndRange) {
        if (openCount != failures + 1 || first != openLast + 1 || (mayEndRange && first - openFirst >= batchSize)) {
            closeRange();
            openFirst = first;
            openCount = (short) (failures + 1);
        }
        openLast = first + count - 1;
        recordsLeft -= count;
        windowLeft -= failures == 0 ? count : 0;
    }

    List<AcquiredRange> finish() {
        closeRange();
        return ranges;
    }

    private void closeRange() {
        if (openCount > 0) {
            ranges.add(new AcquiredRange(openFirst, openLast, openCount));
        }
    }

    static void archiveAvailable(RecordWindow window, long firstOffset, long lastOffset) {
        for (Range<RecordStatus> range : window.within(firstOffset, lastOffset)) {
            if (range.value().isAvailable()) {
                window.change(range.first(), range.last(), range.value().in(DeliveryState.ARCHIVED));
            }
        }
    }
}

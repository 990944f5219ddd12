package dev.klamm.share.delivery;

import dev.klamm.share.delivery.OffsetRanges.Range;
import dev.klamm.share.state.DeliveryState;
import dev.klamm.share.state.StateBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The status of every offset from the start offset on, with counts of them, and the changes that are yet to be stored. */
final class RecordWindow {
    /** Where the last range ends, which is that of the undelivered records. It leaves room to add one. */
    static final long LAST_OFFSET = Long.MAX_VALUE - 1;

    private final OffsetRanges<RecordStatus> statuses = new OffsetRanges<>();
    private OffsetRanges<RecordStatus> changes = new OffsetRanges<>();
    private boolean changed;
    private long startOffset;
    /** No available record lies below it. */
    private long searchFrom;

    private long delivered;
    private long held;
    private long released;
    private long archiving;

    RecordWindow(long startOffset) {
        this.startOffset = startOffset;
        statuses.put(startOffset, LAST_OFFSET, RecordStatus.UNDELIVERED);
    }

    long startOffset() {
        return startOffset;
    }

    /** The offset from which no record has been delivered or skipped. */
    long endOffset() {
        return Objects.requireNonNull(statuses.from(LAST_OFFSET)).first();
    }

    /** How many records have been delivered, whatever became of them. Skipped offsets do not count. */
    long deliveredCount() {
        return delivered;
    }

    long heldCount() {
        return held;
    }

    long archivingCount() {
        return archiving;
    }

    List<Range<RecordStatus>> within(long first, long last) {
        return statuses.within(first, last);
    }

    List<Range<RecordStatus>> all() {
        return statuses.within(startOffset, LAST_OFFSET);
    }

    /** The first available records from the offset on, or null. */
    @Nullable
    Range<RecordStatus> availableFrom(long offset, boolean includesUndelivered) {
        if (!includesUndelivered && released == 0) {
            return null;
        }
        boolean isFirst = offset <= Math.max(searchFrom, startOffset);
        for (var range = statuses.from(Math.max(offset, searchFrom));
                range != null;
                range = statuses.from(range.last() + 1)) {
            if (range.value().isAvailable()) {
                searchFrom = isFirst ? range.first() : searchFrom;
                isFirst = false;
                if (includesUndelivered || range.value().deliveryCount() > 0) {
                    return range;
                }
            }
        }
        return null;
    }

    /** For a status that is stored already, or that is never stored. */
    void set(long first, long last, RecordStatus status) {
        statuses.within(first, last).forEach(old -> count(old.value(), -old.size()));
        statuses.put(first, last, status);
        count(status, last - first + 1);
        if (status.isAvailable()) {
            searchFrom = Math.min(searchFrom, first);
        }
    }

    /** Sets a status that must be stored. */
    void change(long first, long last, RecordStatus status) {
        set(first, last, status);
        changes.put(first, last, status.in(status.state()));
        changed = true;
    }

    /** Moves the start offset past the records that are finished. */
    void advance() {
        for (var range = statuses.from(startOffset);
                range != null && range.value().state().isFinal();
                range = statuses.from(startOffset)) {
            count(range.value(), -range.size());
            startOffset = range.last() + 1;
            statuses.removeBelow(startOffset);
            changes.removeBelow(startOffset);
            changed = true;
        }
    }

    boolean hasChanges() {
        return changed;
    }

    List<StateBatch> takeChanges() {
        List<StateBatch> batches = new ArrayList<>(changes.count());
        for (var range : changes.within(startOffset, LAST_OFFSET)) {
            batches.add(new StateBatch(
                    range.first(),
                    range.last(),
                    range.value().state(),
                    range.value().deliveryCount()));
        }
        changes = new OffsetRanges<>();
        changed = false;
        return batches;
    }

    private void count(RecordStatus status, long records) {
        if (status.deliveryCount() > 0) {
            delivered += records;
            held += status.lock() != null ? records : 0;
            released += status.isAvailable() ? records : 0;
        }
        archiving += status.state() == DeliveryState.ARCHIVING ? records : 0;
    }
}

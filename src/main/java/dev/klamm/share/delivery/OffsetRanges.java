package dev.klamm.share.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A value for each of some offsets. Neighbours with equal values share one entry. */
final class OffsetRanges<V> {
    /** Both ends are included. */
    record Range<V>(long first, long last, V value) {
        long size() {
            return last - first + 1;
        }
    }

    private final NavigableMap<Long, Range<V>> byLast = new TreeMap<>();

    void put(long first, long last, V value) {
        Range<V> merged = new Range<>(first, last, value);
        for (Range<V> old = from(first - 1); old != null && old.first <= last + 1; old = from(old.last + 1)) {
            byLast.remove(old.last);
            if (old.value.equals(value)) {
                merged = new Range<>(Math.min(merged.first, old.first), Math.max(merged.last, old.last), value);
                continue;
            }
            if (old.first < first) {
                add(new Range<>(old.first, first - 1, old.value));
            }
            if (old.last > last) {
                add(new Range<>(last + 1, old.last, old.value));
            }
        }
        add(merged);
    }

    /** The whole range that holds the offset, or else the next one. */
    @Nullable
    Range<V> from(long offset) {
        Map.Entry<Long, Range<V>> entry = byLast.ceilingEntry(offset);
        return entry == null ? null : entry.getValue();
    }

    /** A copy of the ranges between these offsets, cut to them. */
    List<Range<V>> within(long first, long last) {
        List<Range<V>> found = new ArrayList<>();
        for (Range<V> range : byLast.tailMap(first, true).values()) {
            if (range.first > last) {
                break;
            }
            found.add(new Range<>(Math.max(first, range.first), Math.min(last, range.last), range.value));
        }
        return found;
    }

    /** Drops the ranges that end below the offset. */
    void removeBelow(long offset) {
        byLast.headMap(offset, false).clear();
    }

    int count() {
        return byLast.size();
    }

    private void add(Range<V> range) {
        byLast.put(range.last, range);
    }
}

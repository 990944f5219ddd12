package dev.klamm.log.producer;

import java.util.ArrayDeque;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The first offsets of a log's undecided transactions: open ones, and those whose marker is not yet committed.
 *
 * <p>A snapshot holds only the open ones, so after a restart a marker takes effect at once. That is safe, since a
 * coordinator sends markers only for an outcome that it has stored, and would send the same one again.
 */
public final class UnstableOffsets {
    private record Ended(long firstOffset, long markerOffset) {}

    private final NavigableSet<Long> open = new TreeSet<>();
    /**
     * Transactions with an uncommitted marker, ascending in both offsets. One that lies within a later-ending one is
     * dropped, since it can never be the first undecided.
     */
    private final ArrayDeque<Ended> ended = new ArrayDeque<>(0);

    void onBegun(long firstOffset) {
        open.add(firstOffset);
    }

    void onEnded(long firstOffset, long markerOffset) {
        open.remove(firstOffset);
        while (!ended.isEmpty() && ended.getLast().firstOffset() > firstOffset) {
            ended.removeLast();
        }
        ended.addLast(new Ended(firstOffset, markerOffset));
    }

    public void onCommitted(long highWatermark) {
        while (!ended.isEmpty() && ended.getFirst().markerOffset() < highWatermark) {
            ended.removeFirst();
        }
    }

    long firstOpenOr(long offset) {
        return open.isEmpty() ? offset : Math.min(offset, open.first());
    }

    public long stableOffset(long highWatermark) {
        onCommitted(highWatermark);
        long firstEnded = ended.isEmpty() ? highWatermark : ended.getFirst().firstOffset();
        return firstOpenOr(Math.min(highWatermark, firstEnded));
    }
}

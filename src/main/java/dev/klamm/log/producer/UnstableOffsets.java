package dev.klamm.log.producer;

import java.util.ArrayDeque;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Where the undecided transactions of a log begin: the open ones, and those whose marker is not yet committed.
 *
 * <p>A snapshot holds only the open ones, so after a restart a marker counts at once. That is safe, since a coordinator
 * sends markers only for an outcome that it has stored, and would send the same one again.
 */
public final class UnstableOffsets {
    private record Ended(long firstOffset, long markerOffset) {}

    private final NavigableSet<Long> open = new TreeSet<>();
    /** Both offsets rise: a transaction that lies within a later one can never be the first, and is left out. */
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
        return firstOpenOr(
                ended.isEmpty()
                        ? highWatermark
                        : Math.min(highWatermark, ended.getFirst().firstOffset()));
    }
}

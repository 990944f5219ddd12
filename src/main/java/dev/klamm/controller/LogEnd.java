package dev.klamm.controller;

import java.util.Comparator;

/** How far a replica's log reaches. The more complete log is the greater. */
record LogEnd(int lastBatchEpoch, long endOffset) implements Comparable<LogEnd> {
    static final LogEnd NO_LOG = new LogEnd(-1, -1);

    private static final Comparator<LogEnd> ORDER =
            Comparator.comparingInt(LogEnd::lastBatchEpoch).thenComparingLong(LogEnd::endOffset);

    @Override
    public int compareTo(LogEnd other) {
        return ORDER.compare(this, other);
    }
}

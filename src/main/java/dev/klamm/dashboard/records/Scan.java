package dev.klamm.dashboard.records;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one look at a partition found.
 *
 * @param hits in the order of reading
 * @param rest what is left once all of the hits are taken
 */
record Scan(
        List<Found> hits,
        Cursor.Span rest,
        int records,
        int bytes,
        @Nullable String warning) {
    /** {@code before} counts the records looked at before this one, in the order of reading. */
    record Found(long offset, long timestampMs, int before, Hit.Shown shown) {}

    /**
     * The limits of one scan.
     *
     * @param maxRecords how many to look at
     * @param fetchBytes how much to fetch, and about how much of it to keep
     * @param payloadBytes where to cut what is shown
     */
    record Terms(boolean backwards, Search search, int maxHits, long maxRecords, int fetchBytes, int payloadBytes) {}
}

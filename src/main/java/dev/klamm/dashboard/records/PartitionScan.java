package dev.klamm.dashboard.records;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one look at a partition found.
 *
 * @param hits in the order of reading
 * @param rest what is left once all of the hits are taken
 */
record PartitionScan(
        List<Found> hits,
        ReadCursor.Span rest,
        int records,
        int bytes,
        @Nullable String warning) {
    /** {@code before} counts the records looked at before this one, in the order of reading. */
    record Found(long offset, long timestampMs, int before, FoundRecord.Shown shown) {}

    /**
     * The limits of one scan.
     *
     * @param maxRecords how many to look at
     * @param fetchBytes how much to fetch, and about how much of it to keep
     * @param payloadBytes where to cut what is shown
     */
    record Limits(
            boolean backwards, RecordSearch search, int maxHits, long maxRecords, int fetchBytes, int payloadBytes) {}
}

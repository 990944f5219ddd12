package dev.klamm.log.cleaner;

import static dev.klamm.record.BatchRewriter.NO_HORIZON;

import dev.klamm.log.files.LogFiles;
import dev.klamm.log.segment.BatchCursor;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentReader;
import dev.klamm.record.BatchRewriter;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * Finds out when the tombstones and markers of a reopened log can be removed, from the delete horizons that earlier
 * compactions wrote into their batches. It changes no file, and its result only decides when the next compaction runs.
 */
record DeleteHorizonScan(LogFiles files, Compaction compaction, Compaction.Runner runner) {
    /** {@code Long.MAX_VALUE} if nothing waits for a horizon. The offset is at most the base of the active segment. */
    long lastHorizonMsBelow(long endOffset) throws IOException {
        long compactedBelow = Math.min(endOffset, files.cleanedOffset());
        long lastMs = NO_HORIZON;
        for (Segment segment : files.segments()) {
            if (segment.baseOffset() < compactedBelow) {
                lastMs = Math.max(lastMs, lastHorizonMsIn(segment));
            }
        }
        return lastMs == NO_HORIZON ? Long.MAX_VALUE : lastMs;
    }

    private long lastHorizonMsIn(Segment segment) throws IOException {
        long lastMs = NO_HORIZON;
        try (SegmentReader reader = new SegmentReader(segment)) {
            for (BatchCursor cursor = reader.cursor().scanning(); reader.hasBatch(); cursor.next()) {
                compaction.throttle(runner, Batches.sizeBytes(cursor.header()));
                long horizonMs = BatchRewriter.deleteHorizonMs(cursor.header());
                if (horizonMs > lastMs && hasMarkerOrTombstone(reader.checkedBatch())) {
                    lastMs = horizonMs;
                }
            }
        }
        return lastMs;
    }

    /** A batch keeps its horizon after its tombstones have gone. */
    private static boolean hasMarkerOrTombstone(ByteBuffer batch) throws IOException {
        if (Batches.isControl(batch)) {
            return true;
        }
        BitSet tombstones = new BitSet();
        BatchRewriter.forEachKey(batch, (index, offset, key, tombstone) -> tombstones.set(index, tombstone));
        return !tombstones.isEmpty();
    }
}

package dev.klamm.repair;

import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.repair.SegmentRewrite.Patch;
import dev.klamm.protocol.ReadReplica.LogState;
import dev.klamm.record.Batches;
import java.nio.ByteBuffer;

/**
 * Decides how much of another log's batches may go into a hole of this one. It touches no file.
 *
 * @param compacts whether the topic is compacted
 * @param cleanedOffset the tombstones and markers of this log below it have removed what they make obsolete
 */
record PatchRules(boolean compacts, long startOffset, long cleanedOffset, long purgedOffset) {
    /**
     * Replicas compact at different times. The other's purged tombstones must have done their work on the records
     * before the span here. And the tombstones that this log has purged must have done theirs on the other's records.
     * Otherwise a deleted key would come back, or a transaction would lose its marker.
     */
    boolean fitsCompaction(OffsetSpan span, LogState other) {
        boolean earlierRecordsAreCleaned = other.purgedOffset() <= span.startOffset()
                || span.startOffset() <= startOffset
                || cleanedOffset >= Math.min(span.endOffset(), other.purgedOffset());
        boolean patchIsCleaned = purgedOffset <= span.startOffset() || other.cleanedOffset() >= purgedOffset;
        return earlierRecordsAreCleaned && patchIsCleaned;
    }

    /**
     * The leading batches that lie in the span, and were not damaged on their way. Where nothing was ever compacted they
     * must leave no gap, since the other log may have lost those records. The patch may end at the span's start.
     *
     * @param span the offsets of which the other log has no batch but these
     */
    Patch patchOf(OffsetSpan span, ByteBuffer batches, long otherCleanedOffset, long otherPurgedOffset) {
        boolean mayHaveGaps = compacts || cleanedOffset > 0 || otherCleanedOffset > 0;
        ByteBuffer rest = batches.slice();
        long endOffset = span.startOffset();
        while (Batches.hasValidCrc(rest)
                && Batches.lastOffset(rest) >= endOffset
                && Batches.lastOffset(rest) < span.endOffset()
                // The offset of a compressed message of format 0 or 1 is that of its last record.
                && (mayHaveGaps || Batches.baseOffset(rest) <= endOffset || Batches.isLegacy(rest))) {
            endOffset = Batches.lastOffset(rest) + 1;
            rest.position(rest.position() + Batches.sizeBytes(rest));
        }
        if (mayHaveGaps && !rest.hasRemaining()) {
            endOffset = span.endOffset();
        }
        return new Patch(rest.flip(), endOffset, false, otherCleanedOffset, otherPurgedOffset);
    }
}

package dev.klamm.repair;

import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.repair.SegmentRewrite.Patch;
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
     * Replicas compact at different times, so each side's purged tombstones must have done their work on the other's
     * records too. Otherwise a deleted key would come back.
     *
     * <p>A marker is purged once later records have replaced all of its transaction's, and those may lie anywhere in
     * the cleaned part. So where a transaction is at stake, the side that keeps its batches must have cleaned as far as
     * the side that may have purged its marker.
     *
     * @param inTransaction whether a transaction of this log may be open at the span's start
     */
    boolean fitsCompaction(OffsetSpan span, Patch patch, boolean inTransaction) {
        boolean earlierRecordsAreCleaned = patch.purgedOffset() <= span.startOffset()
                || span.startOffset() <= startOffset
                || cleanedOffset
                        >= (inTransaction ? patch.cleanedOffset() : Math.min(patch.endOffset(), patch.purgedOffset()));
        boolean patchIsCleaned = purgedOffset <= span.startOffset()
                || patch.cleanedOffset() >= (hasTransaction(patch.batches()) ? cleanedOffset : purgedOffset);
        return earlierRecordsAreCleaned && patchIsCleaned;
    }

    /** The rules for the next patch, once the log has this one. */
    PatchRules after(OffsetSpan span, Patch patch) {
        long cleaned = Math.min(cleanedOffset, Math.max(span.startOffset(), patch.cleanedOffset()));
        return new PatchRules(compacts, startOffset, cleaned, purgedOffset);
    }

    /**
     * The leading batches that lie in the span, and were not damaged on their way. Where nothing was ever compacted
     * they must leave no gap, since the other log may have lost those records. The patch may end at the span's start.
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
            endOffset = Batches.lastOffset(Batches.take(rest)) + 1;
        }
        if (mayHaveGaps && !rest.hasRemaining()) {
            endOffset = span.endOffset();
        }
        return new Patch(rest.flip(), endOffset, false, otherCleanedOffset, otherPurgedOffset);
    }

    private static boolean hasTransaction(ByteBuffer batches) {
        for (ByteBuffer rest = batches.duplicate(); rest.hasRemaining(); ) {
            if (Batches.isTransactional(Batches.take(rest))) {
                return true;
            }
        }
        return false;
    }
}

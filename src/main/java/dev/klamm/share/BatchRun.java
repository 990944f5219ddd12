package dev.klamm.share;

import dev.klamm.log.io.LogSlice;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.record.Batches;
import dev.klamm.share.delivery.Acquisition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Consecutive batches that one read of the log gave. Fetches take their records from it, front to back. */
final class BatchRun {
    /** A response rather ends than carries more than this of batches from which it has no record. */
    private static final int MAX_UNWANTED_BYTES = 64 * 1024;

    private final LogSlice slice;
    private final SharedSlice shared;
    /** For each producer, the markers of its aborted transactions by their first offsets. */
    private final Map<Long, NavigableMap<Long, Long>> aborted = new HashMap<>();
    /** The batch at which the next pass begins, which is the first that has {@link #firstOffset} or a later one. */
    private int position;

    private long firstOffset;
    private boolean exhausted;

    /** The batches from {@code fromBytes} up to {@code toBytes}, which a response needs. */
    record Cut(int fromBytes, int toBytes, int firstBatchBytes) {}

    BatchRun(long firstOffset, LogSlice slice, List<AbortedTransaction> abortedTransactions) {
        this.firstOffset = firstOffset;
        this.slice = slice;
        this.shared = new SharedSlice(slice);
        for (AbortedTransaction each : abortedTransactions) {
            aborted.computeIfAbsent(each.producerId(), id -> new TreeMap<>())
                    .put(each.firstOffset(), each.lastOffset());
        }
    }

    /** True also for an offset beyond the last batch, until a pass has reached that. */
    boolean mayHold(long offset) {
        return !exhausted && offset >= firstOffset;
    }

    int sizeBytes() {
        return slice.sizeBytes();
    }

    int remainingBytes() {
        return slice.sizeBytes() - position;
    }

    /**
     * Shows the acquisition the batches from the offset on, and returns those from which it chose records, or null.
     *
     * @param mayExceed whether the first of them may be larger than {@code maxBytes}
     */
    @Nullable
    Cut offerTo(Acquisition acquisition, long offset, int maxBytes, boolean mayExceed, HeaderReader headers)
            throws IOException {
        int from = -1;
        int to = -1;
        int firstBatchBytes = 0;
        long next = firstOffset;
        for (int at = position; !acquisition.isComplete() && (from < 0 || at - to <= MAX_UNWANTED_BYTES); ) {
            ByteBuffer header = headers.at(slice, at);
            if (header == null) {
                if (at == 0) {
                    throw Errors.CORRUPT_MESSAGE.exception("The batch at offset " + firstOffset + " is damaged.");
                }
                exhausted = true;
                break;
            }
            position = at;
            firstOffset = next;
            int sizeBytes = Batches.sizeBytes(header);
            long last = Batches.lastOffset(header);
            if (last >= offset) {
                if (from < 0 ? sizeBytes > maxBytes && !mayExceed : at + sizeBytes - from > maxBytes) {
                    break;
                }
                if (offer(header, Math.max(next, offset), acquisition)) {
                    firstBatchBytes = from < 0 ? sizeBytes : firstBatchBytes;
                    from = from < 0 ? at : from;
                    to = at + sizeBytes;
                }
            }
            next = Math.max(next, last + 1);
            at += sizeBytes;
        }
        return from < 0 ? null : new Cut(from, to, firstBatchBytes);
    }

    LogSlice take(Cut cut) {
        return shared.cut(cut.fromBytes, cut.toBytes - cut.fromBytes, cut.firstBatchBytes);
    }

    void release() {
        shared.release();
    }

    private boolean offer(ByteBuffer header, long expectedOffset, Acquisition acquisition) {
        long last = Batches.lastOffset(header);
        if (Batches.isControl(header) || Batches.recordCount(header) == 0 || isAborted(header)) {
            acquisition.skip(expectedOffset, last);
            return false;
        }
        // A compressed message set has only its last offset in its header. The client reports the others as gaps.
        boolean hidesFirst =
                Batches.isLegacy(header) && !Batches.codecName(header).equals("none");
        long first = hidesFirst ? expectedOffset : Math.max(expectedOffset, Batches.baseOffset(header));
        if (first > expectedOffset) {
            acquisition.skip(expectedOffset, first - 1);
        }
        return acquisition.offer(first, last);
    }

    private boolean isAborted(ByteBuffer header) {
        if (aborted.isEmpty() || !Batches.isTransactional(header)) {
            return false;
        }
        NavigableMap<Long, Long> markers = aborted.get(Batches.producerId(header));
        Map.Entry<Long, Long> latest = markers == null ? null : markers.floorEntry(Batches.baseOffset(header));
        return latest != null && Batches.baseOffset(header) < latest.getValue();
    }
}

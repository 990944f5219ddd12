package dev.klamm.log;

import dev.klamm.log.io.LogSlice;
import dev.klamm.record.Batches;
import java.nio.ByteBuffer;

/** Whole, validated batches in memory. It is immutable, and any thread may use it. */
public final class MemorySlice implements LogSlice {
    private final ByteBuffer bytes;

    public MemorySlice(ByteBuffer batches) {
        this.bytes = batches.slice();
    }

    /** From the batch that holds the offset, or else the next one: at most {@code maxBytes}, but at least one batch. */
    public MemorySlice from(long offset, int maxBytes) {
        ByteBuffer rest = bytes.duplicate();
        while (Batches.lastOffset(rest) < offset) {
            rest.position(rest.position() + Batches.sizeBytes(rest));
        }
        int sizeBytes = Batches.sizeBytes(rest);
        for (ByteBuffer next = rest.duplicate(); sizeBytes < rest.remaining(); ) {
            int nextBytes = Batches.sizeBytes(next.position(rest.position() + sizeBytes));
            if (nextBytes > maxBytes - sizeBytes) {
                break;
            }
            sizeBytes += nextBytes;
        }
        return new MemorySlice(rest.limit(rest.position() + sizeBytes));
    }

    /**
     * Among the records from the offset on with at least this timestamp, finds the first, or with
     * {@code wantsMaxTimestamp} the one with the greatest timestamp.
     */
    public TimestampedOffset search(long startOffset, long timestampMs, boolean wantsMaxTimestamp) {
        TimestampedOffset found = TimestampedOffset.NONE;
        for (ByteBuffer rest = bytes.duplicate(); rest.hasRemaining() && (wantsMaxTimestamp || found.offset() < 0); ) {
            ByteBuffer batch = rest.slice(rest.position(), Batches.sizeBytes(rest));
            rest.position(rest.position() + batch.remaining());
            if (Batches.maxTimestamp(batch) >= Math.max(timestampMs, found.timestamp() + 1)) {
                TimestampedOffset within =
                        LogSearch.search(batch, startOffset, Long.MAX_VALUE, timestampMs, wantsMaxTimestamp);
                found = within.timestamp() > found.timestamp() ? within : found;
            }
        }
        return found;
    }

    @Override
    public int sizeBytes() {
        return bytes.remaining();
    }

    @Override
    public int firstBatchBytes() {
        return Batches.sizeBytes(bytes);
    }

    @Override
    public void copyTo(ByteBuffer target, int skipBytes) {
        target.put(bytes.slice(skipBytes, target.remaining()));
    }

    @Override
    public void release() {}
}

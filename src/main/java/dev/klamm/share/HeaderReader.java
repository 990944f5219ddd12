package dev.klamm.share;

import dev.klamm.log.io.LogSlice;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads the batch headers of a slice that is in the page cache. Small batches share a system call. One serves a loop. */
final class HeaderReader {
    private static final int BUFFER_BYTES = 128 * 1024;
    /** Copying more than this costs more than another system call. */
    private static final int LARGE_BATCH_BYTES = 8 * 1024;

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private int bufferedFrom;
    private int wantedRecords;
    private int readBytes;

    /** To be called before each pass over a slice. */
    void begin(int records) {
        buffer.limit(0);
        wantedRecords = records;
        readBytes = Batches.HEADER_BYTES;
    }

    /** Null unless a whole batch begins there. Positions must rise, and the result is valid until the next call. */
    @Nullable
    ByteBuffer at(LogSlice slice, int position) throws IOException {
        int remaining = slice.sizeBytes() - position;
        if (remaining == 0) {
            return null;
        }
        if (buffer.limit() == 0
                || position - bufferedFrom > buffer.limit() - Math.min(remaining, Batches.HEADER_BYTES)) {
            slice.copyTo(buffer.clear().limit(Math.min(remaining, readBytes)), position);
            bufferedFrom = position;
            if (Batches.hasPlausibleHeader(buffer.position(0))) {
                readBytes = bytesForBatchesLike(buffer);
            }
        }
        buffer.position(position - bufferedFrom);
        return Batches.hasPlausibleHeader(buffer) && Batches.sizeBytes(buffer) <= remaining ? buffer : null;
    }

    private int bytesForBatchesLike(ByteBuffer header) {
        long batches = wantedRecords / Math.max(1, Batches.recordCount(header));
        int sizeBytes = Batches.sizeBytes(header);
        return (int) Math.min(
                BUFFER_BYTES, Batches.HEADER_BYTES + (sizeBytes < LARGE_BATCH_BYTES ? batches * sizeBytes : 0));
    }
}

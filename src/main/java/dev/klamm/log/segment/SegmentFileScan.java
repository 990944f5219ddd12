package dev.klamm.log.segment;

import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Reads one segment's file with no log around it, and goes on after damage. It only reads, so a broker may be appending
 * meanwhile. The scan ends at the size that the file had at its start.
 */
public final class SegmentFileScan {
    /** A batch that is being appended shows in the file's size page by page. */
    private static final long APPEND_WAIT_MS = 200;

    /** Bytes that only look like headers could otherwise make the search checksum the file's rest at each position. */
    private static final int MAX_SEARCH_PASSES = 4;

    private static final long MIN_SEARCH_BYTES = 1L << 30;
    private static final int ZERO_CHECK_BYTES = 64 * 1024;

    public interface Listener {
        /** The cursor is at a batch that matches its checksum, and must stay there. */
        void onBatch(BatchCursor cursor) throws IOException;

        void onDamage(long position, long sizeBytes, String problem);

        /** The zeros with which Kafka preallocates the newest segment. */
        void onUnused(long position, long sizeBytes);
    }

    private final FileChannel file;
    private final int sizeBytes;
    private final boolean newest;
    private final Listener listener;
    private final BatchCursor cursor;
    private long nextOffset;
    private long searchBudgetBytes;

    /**
     * @param file of less than 2 GiB
     * @param baseOffset from the file's name, or 0
     * @param newest whether its partition has no later segment
     */
    public SegmentFileScan(FileChannel file, long baseOffset, boolean newest, Listener listener) throws IOException {
        this.file = file;
        this.sizeBytes = Math.toIntExact(file.size());
        this.newest = newest;
        this.listener = listener;
        cursor = new BatchCursor(file::read, sizeBytes).scanning();
        nextOffset = baseOffset;
        searchBudgetBytes = Math.max(MIN_SEARCH_BYTES, (long) MAX_SEARCH_PASSES * sizeBytes);
    }

    public void run() throws IOException, InterruptedException {
        while (!cursor.atEnd()) {
            if (cursor.atBatch() && cursor.hasValidCrc()) {
                passBatch();
            } else {
                skipDamage();
            }
        }
    }

    /** The checksum does not cover the offset, and either of two batches that overlap may have the wrong one. */
    private void passBatch() throws IOException {
        long baseOffset = Batches.baseOffset(cursor.header());
        if (baseOffset < nextOffset) {
            listener.onDamage(
                    cursor.position(),
                    Long.BYTES,
                    "the batch there has the offset " + baseOffset + ", where " + nextOffset + " or more must follow");
        }
        nextOffset = Batches.lastOffset(cursor.header()) + 1;
        listener.onBatch(cursor);
        cursor.next();
    }

    private void skipDamage() throws IOException, InterruptedException {
        int position = cursor.position();
        boolean isWhole = cursor.atBatch();
        boolean isCut = !isWhole
                && (Batches.hasPlausibleHeader(cursor.header()) || sizeBytes - position < Batches.HEADER_BYTES);
        if (file.size() < sizeBytes) {
            endWith(position, "the file was truncated while it was read");
        } else if (isZeroFrom(position)) {
            if (newest) {
                listener.onUnused(position, (long) sizeBytes - position);
                cursor.moveTo(sizeBytes);
            } else {
                endWith(position, "there are only zeros from there on");
            }
        } else if (isCut && newest && isGrowing(position)) {
            cursor.moveTo(sizeBytes);
        } else {
            String problem = isWhole ? BatchChecker.BAD_CHECKSUM : BatchChecker.NO_BATCH;
            if (isWhole && passesByLength()) {
                listener.onDamage(position, (long) cursor.position() - position, problem);
            } else if (findsBatchAfter(position)) {
                listener.onDamage(
                        position,
                        (long) cursor.position() - position,
                        problem + "; the next was found by searching the bytes");
            } else {
                String rest = searchBudgetBytes > 0 ? "" : "; the search for a later batch was given up";
                endWith(position, (isCut ? "the file ends inside the batch there" : problem) + rest);
            }
        }
    }

    private void endWith(int position, String problem) {
        listener.onDamage(position, (long) sizeBytes - position, problem);
        cursor.moveTo(sizeBytes);
    }

    /** Whether the batch at the position, which was incomplete, is an append that has now ended. */
    private boolean isGrowing(int position) throws IOException, InterruptedException {
        Thread.sleep(APPEND_WAIT_MS);
        var grown = new BatchCursor(file::read, (int) Math.min(Integer.MAX_VALUE, file.size()));
        grown.moveTo(position);
        return grown.atBatch() && grown.hasValidCrc();
    }

    /** Trusts the damaged batch's length if it leads to an intact batch. */
    private boolean passesByLength() throws IOException {
        cursor.next();
        return atIntactBatch();
    }

    /** A record's value may look like a batch. Its offset rules most of those out, and the report says how it was found. */
    private boolean findsBatchAfter(int position) throws IOException {
        for (cursor.moveTo(position + 1); !cursor.atEnd(); cursor.moveTo(cursor.position() + 1)) {
            if (atIntactBatch()) {
                return true;
            }
        }
        return false;
    }

    private boolean atIntactBatch() throws IOException {
        if (searchBudgetBytes <= 0 || !cursor.atBatch()) {
            return false;
        }
        long baseOffset = Batches.baseOffset(cursor.header());
        // The offsets of one segment lie within an int of each other, but a renamed file's first one is unknown.
        if (baseOffset < nextOffset || (nextOffset > 0 && baseOffset - nextOffset > Integer.MAX_VALUE)) {
            return false;
        }
        boolean intact = cursor.hasValidCrc();
        searchBudgetBytes -= intact ? 0 : Batches.sizeBytes(cursor.header());
        return intact;
    }

    private boolean isZeroFrom(int position) throws IOException {
        ByteBuffer block = ByteBuffer.allocate(ZERO_CHECK_BYTES);
        for (long at = position; at < sizeBytes && file.read(block.clear(), at) > 0; at += block.limit()) {
            for (block.flip(); block.hasRemaining(); ) {
                if (block.get() != 0) {
                    return false;
                }
            }
        }
        return true;
    }
}

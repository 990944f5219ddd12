package dev.klamm.log;

import java.util.Arrays;

/**
 * The positions of the active segment's newest batches, so that a consumer at the tail needs no index look-up. It is a
 * ring buffer that grows with use. Batches are numbered from the oldest that it still holds.
 */
final class RecentBatches {
    private static final int FIRST_CAPACITY = 8;
    private static final int MAX_CAPACITY = 512;
    private static final long[] NO_OFFSETS = {};
    private static final int[] NO_POSITIONS = {};

    private long[] lastOffsets = NO_OFFSETS;
    private int[] positions = NO_POSITIONS;
    private int oldest;
    private int count;
    /** The offset after the last batch that precedes the ring. */
    private long firstOffset;

    private int endPosition;

    /** @param previousEndOffset the offset after the batch before this one */
    void add(long previousEndOffset, long lastOffset, int position, int sizeBytes) {
        if (count == 0) {
            firstOffset = previousEndOffset;
        }
        if (count == MAX_CAPACITY) {
            firstOffset = lastOffsets[oldest] + 1;
            oldest = slot(1);
            count--;
        } else if (count == positions.length) {
            // The ring has not wrapped yet, so its oldest batch is still in the first slot.
            int capacity = Math.max(FIRST_CAPACITY, 2 * count);
            lastOffsets = Arrays.copyOf(lastOffsets, capacity);
            positions = Arrays.copyOf(positions, capacity);
        }
        lastOffsets[slot(count)] = lastOffset;
        positions[slot(count)] = position;
        count++;
        endPosition = position + sizeBytes;
    }

    void clear() {
        lastOffsets = NO_OFFSETS;
        positions = NO_POSITIONS;
        oldest = 0;
        count = 0;
    }

    boolean covers(long offset) {
        return count > 0 && offset >= firstOffset;
    }

    /** The number of the batch that holds a covered offset, or else of the next one. */
    int find(long offset) {
        int low = 0;
        for (int high = count; low < high; ) {
            int middle = (low + high) >>> 1;
            if (lastOffsets[slot(middle)] < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The batch's position in the file. The number after the newest batch gives the end of the segment. */
    int positionOf(int number) {
        return number == count ? endPosition : positions[slot(number)];
    }

    private int slot(int number) {
        return (oldest + number) & (positions.length - 1);
    }
}

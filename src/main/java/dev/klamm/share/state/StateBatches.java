package dev.klamm.share.state;

import java.util.ArrayList;
import java.util.List;

/** Combines lists of batches. Each offset gets its latest state and its highest count, so order and repetition do not matter. */
final class StateBatches {
    private StateBatches() {}

    /**
     * The offsets of both lists from {@code startOffset} on, in the fewest batches. {@code stored} is in order and has no
     * overlaps, and so is the result.
     */
    static List<StateBatch> merge(List<StateBatch> stored, List<StateBatch> update, long startOffset) {
        if (isOrdered(update)) {
            return mergeOrdered(stored, update, startOffset);
        }
        int half = update.size() / 2;
        List<StateBatch> second = merge(List.of(), update.subList(half, update.size()), startOffset);
        return mergeOrdered(merge(stored, update.subList(0, half), startOffset), second, startOffset);
    }

    /** What an ordered list says about the offsets below this one. */
    static List<StateBatch> below(List<StateBatch> batches, long endOffset) {
        return batches.stream()
                .filter(batch -> batch.firstOffset() < endOffset)
                .map(batch -> new StateBatch(
                        batch.firstOffset(),
                        Math.min(batch.lastOffset(), endOffset - 1),
                        batch.state(),
                        batch.deliveryCount()))
                .toList();
    }

    private static boolean isOrdered(List<StateBatch> batches) {
        for (int i = 1; i < batches.size(); i++) {
            if (batches.get(i).firstOffset() <= batches.get(i - 1).lastOffset()) {
                return false;
            }
        }
        return true;
    }

    private static List<StateBatch> mergeOrdered(List<StateBatch> left, List<StateBatch> right, long startOffset) {
        List<StateBatch> merged = new ArrayList<>();
        int leftIndex = 0;
        int rightIndex = 0;
        long offset = startOffset;
        while (true) {
            leftIndex = skipBelow(offset, left, leftIndex);
            rightIndex = skipBelow(offset, right, rightIndex);
            if (leftIndex == left.size() && rightIndex == right.size()) {
                return List.copyOf(merged);
            }
            // Where one list has ended, the other's batch stands for both, since a batch merged with itself is the
            // same.
            StateBatch one = leftIndex < left.size() ? left.get(leftIndex) : right.get(rightIndex);
            StateBatch other = rightIndex < right.size() ? right.get(rightIndex) : one;
            StateBatch next = one.firstOffset() <= other.firstOffset()
                    ? nextPart(one, other, offset)
                    : nextPart(other, one, offset);
            append(merged, next);
            offset = next.lastOffset() + 1;
        }
    }

    private static int skipBelow(long offset, List<StateBatch> batches, int from) {
        int index = from;
        while (index < batches.size() && batches.get(index).lastOffset() < offset) {
            index++;
        }
        return index;
    }

    /** The first range from the offset on in which nothing changes. Neither batch ends below the offset. */
    private static StateBatch nextPart(StateBatch earlier, StateBatch later, long offset) {
        long first = Math.max(offset, earlier.firstOffset());
        if (first < later.firstOffset()) {
            long last = Math.min(earlier.lastOffset(), later.firstOffset() - 1);
            return new StateBatch(first, last, earlier.state(), earlier.deliveryCount());
        }
        return new StateBatch(
                first,
                Math.min(earlier.lastOffset(), later.lastOffset()),
                earlier.state().compareTo(later.state()) >= 0 ? earlier.state() : later.state(),
                (short) Math.max(earlier.deliveryCount(), later.deliveryCount()));
    }

    private static void append(List<StateBatch> batches, StateBatch next) {
        StateBatch last = batches.isEmpty() ? null : batches.get(batches.size() - 1);
        if (last != null
                && last.lastOffset() + 1 == next.firstOffset()
                && last.state() == next.state()
                && last.deliveryCount() == next.deliveryCount()) {
            batches.set(
                    batches.size() - 1,
                    new StateBatch(last.firstOffset(), next.lastOffset(), next.state(), next.deliveryCount()));
        } else {
            batches.add(next);
        }
    }
}

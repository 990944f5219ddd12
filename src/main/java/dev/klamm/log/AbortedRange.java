package dev.klamm.log;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Gathers the aborted transactions that overlap a range of offsets from the entries of transaction indexes. */
final class AbortedRange implements Predicate<AbortedTransaction> {
    private final long endOffset;
    private final List<AbortedTransaction> found = new ArrayList<>();

    AbortedRange(long endOffset) {
        this.endOffset = endOffset;
    }

    /** Whether any transaction was aborted at or after the offset. It touches no file. */
    static boolean anyFrom(LogFiles files, long offset) {
        for (Segment segment : files.segmentsFrom(offset)) {
            if (segment.transactionIndex().lastOffset() >= offset) {
                return true;
            }
        }
        return false;
    }

    /** For a worker that is {@linkplain LogFiles#reading reading}. */
    static List<AbortedTransaction> between(LogFiles files, long offset, long endOffset) throws IOException {
        AbortedRange range = new AbortedRange(endOffset);
        for (Segment segment : files.segmentsFrom(offset)) {
            if (!segment.transactionIndex().visitFrom(offset, range)) {
                break;
            }
        }
        return range.byFirstOffset();
    }

    /** Returns whether a later entry may still overlap. */
    @Override
    public boolean test(AbortedTransaction aborted) {
        if (aborted.firstOffset() < endOffset) {
            found.add(aborted);
        }
        return aborted.stableOffset() < endOffset;
    }

    /** Some clients take the list in the order in which they get it. */
    List<AbortedTransaction> byFirstOffset() {
        found.sort(Comparator.comparingLong(AbortedTransaction::firstOffset));
        return found;
    }
}

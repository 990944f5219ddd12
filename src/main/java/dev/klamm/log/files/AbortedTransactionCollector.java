package dev.klamm.log.files;

import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.Segment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Gathers the aborted transactions that overlap a range of offsets from the entries of transaction indexes. */
public final class AbortedTransactionCollector implements Predicate<AbortedTransaction> {
    private final long endOffset;
    private final List<AbortedTransaction> found = new ArrayList<>();

    public AbortedTransactionCollector(long endOffset) {
        this.endOffset = endOffset;
    }

    /** Whether any transaction was aborted at or after the offset. It touches no file. */
    public static boolean anyFrom(LogFiles files, long offset) {
        for (Segment segment : files.segmentsFrom(offset)) {
            if (segment.transactionIndex().lastOffset() >= offset) {
                return true;
            }
        }
        return false;
    }

    /** The caller must hold the layout lock ({@link LogFiles#withSharedLayoutLock}). */
    public static List<AbortedTransaction> between(LogFiles files, long offset, long endOffset) throws IOException {
        AbortedTransactionCollector collector = new AbortedTransactionCollector(endOffset);
        for (Segment segment : files.segmentsFrom(offset)) {
            if (!segment.transactionIndex().visitFrom(offset, collector)) {
                break;
            }
        }
        return collector.byFirstOffset();
    }

    /** Returns whether a later entry may still overlap. */
    @Override
    public boolean test(AbortedTransaction aborted) {
        if (aborted.firstOffset() < endOffset) {
            found.add(aborted);
        }
        return aborted.stableOffset() < endOffset;
    }

    /** Sorted, since some clients do not sort the list themselves. */
    public List<AbortedTransaction> byFirstOffset() {
        found.sort(Comparator.comparingLong(AbortedTransaction::firstOffset));
        return found;
    }
}

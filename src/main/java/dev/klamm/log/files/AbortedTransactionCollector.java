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

    /** For a worker that is {@linkplain LogFiles#reading reading}. */
    public static List<AbortedTransaction> between(LogFiles files, long offset, long endOffset) throws IOException {
        AbortedTransactionCollector range = new AbortedTransactionCollector(endOffset);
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
    public List<AbortedTransaction> byFirstOffset() {
        found.sort(Comparator.comparingLong(AbortedTransaction::firstOffset));
        return found;
    }
}

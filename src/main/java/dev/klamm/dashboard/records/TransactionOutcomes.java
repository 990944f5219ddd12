package dev.klamm.dashboard.records;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Finds the transaction outcome of each batch of one fetch response. It must be given every batch, in order. */
final class TransactionOutcomes {
    enum Outcome {
        COMMITTED,
        ABORTED,
        /** At or past the last stable offset: this transaction is open, or one that began before it. */
        PENDING
    }

    private final long stableOffset;
    private final Queue<AbortedTransaction> upcomingAborts =
            new PriorityQueue<>(Comparator.comparingLong(AbortedTransaction::firstOffset));
    private final Set<Long> abortingProducers = new HashSet<>();

    TransactionOutcomes(long stableOffset, List<AbortedTransaction> aborted) {
        this.stableOffset = stableOffset;
        upcomingAborts.addAll(aborted);
    }

    /** Null for a marker, and outside a transaction. */
    @Nullable
    Outcome of(RecordBatch batch) {
        while (!upcomingAborts.isEmpty() && upcomingAborts.element().firstOffset() <= batch.lastOffset()) {
            abortingProducers.add(upcomingAborts.remove().producerId());
        }
        if (batch.isControlBatch()) {
            abortingProducers.remove(batch.producerId());
            return null;
        }
        if (!batch.isTransactional()) {
            return null;
        }
        if (batch.lastOffset() >= stableOffset) {
            return Outcome.PENDING;
        }
        return abortingProducers.contains(batch.producerId()) ? Outcome.ABORTED : Outcome.COMMITTED;
    }
}

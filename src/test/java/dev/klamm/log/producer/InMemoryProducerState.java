package dev.klamm.log.producer;

import dev.klamm.log.segment.AbortedTransaction;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The real validation of sequences, epochs and transactions, for a log that has no files. */
public final class InMemoryProducerState {
    private final ProducerStateManager producers = new ProducerStateManager(0);
    private final List<AbortedTransaction> aborted = new ArrayList<>();

    /** Returns the offset of the original if the batch is a duplicate, and otherwise -1. Throws if it is rejected. */
    public long admit(ByteBuffer batch, AppendOrigin origin) {
        ProducerStateManager.BatchMetadata original = SequenceValidator.check(batch, origin, producers);
        return original == null ? -1 : original.lastOffset();
    }

    public void onAppended(ByteBuffer batch) {
        AbortedTransaction ended = producers.onAppended(batch, 0);
        if (ended != null) {
            aborted.add(ended);
        }
    }

    public void onCommitted(long highWatermark) {
        producers.unstable().onCommitted(highWatermark);
    }

    public List<ActiveProducer> active() {
        return producers.describe();
    }

    public long stableOffset(long highWatermark) {
        return producers.unstable().stableOffset(highWatermark);
    }

    public boolean knows(long producerId) {
        return producers.knows(producerId);
    }

    public boolean hasOpenTransaction(long producerId, short epoch) {
        return producers.hasOpenTransaction(producerId, epoch);
    }

    public List<AbortedTransaction> abortedFrom(long offset) {
        return aborted.stream()
                .filter(transaction -> transaction.lastOffset() >= offset)
                .sorted(Comparator.comparingLong(AbortedTransaction::firstOffset))
                .toList();
    }
}

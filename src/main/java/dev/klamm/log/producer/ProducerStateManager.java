package dev.klamm.log.producer;

import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.record.Batches;
import dev.klamm.record.TransactionMarker;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The producer state of one log: each producer's epoch, last batches and open transaction. One thread at a time. */
public final class ProducerStateManager {
    /** {@code writtenMs} is by a broker's clock. A record's timestamp, which may be -1, never expires a producer. */
    public record BatchMetadata(int lastSequence, long lastOffset, int offsetDelta, long writtenMs) {}

    /** One producer's state. Only {@link ProducerStateManager} changes it. */
    public static final class ProducerEntry {
        private final long id;
        private final ArrayDeque<BatchMetadata> recent = new ArrayDeque<>(MAX_IN_FLIGHT);
        private short epoch;
        private long lastWrittenMs;
        private int coordinatorEpoch = -1;
        private long transactionOffset = -1;

        private ProducerEntry(long id) {
            this.id = id;
        }

        public long id() {
            return id;
        }

        public short epoch() {
            return epoch;
        }

        long lastWrittenMs() {
            return lastWrittenMs;
        }

        int coordinatorEpoch() {
            return coordinatorEpoch;
        }

        /** Where the producer's open transaction began, or -1. */
        long transactionOffset() {
            return transactionOffset;
        }

        /** Its last batches of this epoch, oldest first. */
        Collection<BatchMetadata> recent() {
            return recent;
        }

        public @Nullable BatchMetadata last() {
            return recent.peekLast();
        }

        private void remember(BatchMetadata batch) {
            if (recent.size() == MAX_IN_FLIGHT) {
                recent.removeFirst();
            }
            recent.addLast(batch);
        }

        private ActiveProducer describe() {
            int lastSequence = recent.isEmpty() ? -1 : recent.getLast().lastSequence();
            return new ActiveProducer(id, epoch, lastSequence, lastWrittenMs, coordinatorEpoch, transactionOffset);
        }
    }

    private static final int MAX_IN_FLIGHT = 5;

    private final Map<Long, ProducerEntry> byId = new HashMap<>();
    private final UnstableOffsets unstable = new UnstableOffsets();
    private long lastChangeOffset;
    private @Nullable ProducerIdCount producerIdCount;

    /** @param offset the offset of the snapshot from which the producers will be restored, or 0 */
    public ProducerStateManager(long offset) {
        this.lastChangeOffset = offset - 1;
    }

    /** The offset of the last batch that changed this state, or an upper bound of it. */
    public long lastChangeOffset() {
        return lastChangeOffset;
    }

    public Collection<ProducerEntry> all() {
        return byId.values();
    }

    /** Adds these producers, and all later ones, to the broker's count, until {@link #stopCounting}. */
    public void countIn(ProducerIdCount brokerCount) {
        producerIdCount = brokerCount;
        byId.keySet().forEach(brokerCount::onAdded);
    }

    public void stopCounting() {
        if (producerIdCount != null) {
            byId.keySet().forEach(producerIdCount::onRemoved);
            producerIdCount = null;
        }
    }

    /** After a truncation, replaces these producers with the remaining ones in the broker's count. */
    @SuppressWarnings("ReferenceEquality") // It is the same object if the truncation removed no producer's batch.
    public void handOverTo(ProducerStateManager remaining) {
        if (producerIdCount != null && remaining != this) {
            remaining.countIn(producerIdCount);
            stopCounting();
        }
    }

    @Nullable
    ProducerEntry get(long id) {
        return byId.get(id);
    }

    public List<ActiveProducer> describe() {
        return byId.values().stream().map(ProducerEntry::describe).toList();
    }

    public boolean knows(long id) {
        return byId.containsKey(id);
    }

    public boolean hasOpenTransaction(long id, short epoch) {
        ProducerEntry producer = byId.get(id);
        return producer != null && producer.transactionOffset >= 0 && producer.epoch == epoch;
    }

    public UnstableOffsets unstable() {
        return unstable;
    }

    /**
     * Applies a batch whose offsets are assigned. The header is enough, unless it is a control batch.
     *
     * @return the transaction that it aborts, if any
     */
    public @Nullable AbortedTransaction onAppended(ByteBuffer batch, long wallClockMs) {
        if (!Batches.hasProducer(batch)) {
            return null;
        }
        ProducerEntry producer = getOrAdd(Batches.producerId(batch));
        if (producer.epoch != Batches.producerEpoch(batch)) {
            producer.epoch = Batches.producerEpoch(batch);
            producer.recent.clear();
        }
        long writtenMs = Batches.hasLogAppendTime(batch) ? Batches.maxTimestamp(batch) : wallClockMs;
        producer.lastWrittenMs = Math.min(writtenMs, wallClockMs);
        lastChangeOffset = Batches.lastOffset(batch);
        if (Batches.isControl(batch)) {
            TransactionMarker marker = TransactionMarker.of(batch);
            return marker == null ? null : endTransaction(producer, marker, lastChangeOffset);
        }
        if (Batches.isTransactional(batch)) {
            beginTransaction(producer, Batches.baseOffset(batch));
        }
        if (Batches.baseSequence(batch) >= 0) {
            producer.remember(new BatchMetadata(
                    lastSequence(batch), lastChangeOffset, Batches.lastOffsetDelta(batch), writtenMs));
        }
        return null;
    }

    /** Applies one entry of a snapshot. An entry without a time gets the file's modification time. */
    void restore(long id, short epoch, BatchMetadata batch, int coordinatorEpoch, long transactionOffset, long fileMs) {
        ProducerEntry producer = getOrAdd(id);
        producer.epoch = epoch;
        producer.coordinatorEpoch = coordinatorEpoch;
        if (transactionOffset >= 0) {
            beginTransaction(producer, transactionOffset);
        }
        producer.lastWrittenMs = batch.writtenMs() < 0 ? fileMs : batch.writtenMs();
        if (batch.lastOffset() >= 0 && batch.lastSequence() >= 0) {
            producer.remember(batch);
        }
    }

    /** The last offset of the earliest remembered batch that was written after the cutoff, or else the end offset. */
    long firstRetriableOffset(long expiryCutoffMs, long endOffset) {
        long first = endOffset;
        for (ProducerEntry producer : byId.values()) {
            for (BatchMetadata batch : producer.recent) {
                if (batch.writtenMs() > expiryCutoffMs) {
                    first = Math.min(first, batch.lastOffset());
                }
            }
        }
        return first;
    }

    /** Removes the producers with no open transaction and no write after this time, and returns their count. */
    int forgetIdleSince(long cutoffMs) {
        List<ProducerEntry> idle = byId.values().stream()
                .filter(producer -> producer.transactionOffset < 0 && producer.lastWrittenMs <= cutoffMs)
                .toList();
        idle.forEach(producer -> forget(producer.id));
        return idle.size();
    }

    /** Removes the producer, unless it has an open transaction. */
    public void forget(long id) {
        ProducerEntry producer = byId.get(id);
        if (producer != null && producer.transactionOffset < 0) {
            byId.remove(id);
            if (producerIdCount != null) {
                producerIdCount.onRemoved(id);
            }
        }
    }

    private ProducerEntry getOrAdd(long id) {
        ProducerEntry producer = byId.get(id);
        if (producer == null) {
            producer = new ProducerEntry(id);
            byId.put(id, producer);
            if (producerIdCount != null) {
                producerIdCount.onAdded(id);
            }
        }
        return producer;
    }

    /** Does nothing if the producer has an open transaction. */
    private void beginTransaction(ProducerEntry producer, long offset) {
        if (producer.transactionOffset < 0) {
            producer.transactionOffset = offset;
            unstable.onBegun(offset);
        }
    }

    private @Nullable AbortedTransaction endTransaction(
            ProducerEntry producer, TransactionMarker marker, long markerOffset) {
        long firstOffset = producer.transactionOffset;
        producer.coordinatorEpoch = marker.coordinatorEpoch();
        producer.transactionOffset = -1;
        if (firstOffset < 0) {
            return null;
        }
        unstable.onEnded(firstOffset, markerOffset);
        return marker.commits()
                ? null
                : new AbortedTransaction(
                        producer.id, firstOffset, markerOffset, unstable.firstOpenOr(markerOffset + 1));
    }

    static int lastSequence(ByteBuffer batch) {
        return advance(Batches.baseSequence(batch), Batches.lastOffsetDelta(batch));
    }

    /** Sequences wrap around to 0 after {@code Integer.MAX_VALUE}. */
    static int advance(int sequence, int steps) {
        return (sequence + steps) & Integer.MAX_VALUE;
    }
}

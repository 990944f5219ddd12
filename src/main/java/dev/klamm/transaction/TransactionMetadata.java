package dev.klamm.transaction;

import dev.klamm.partition.TxnMarker;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * All that is stored for one transactional id. Times are by the wall clock.
 *
 * @param startMs when the latest transaction began, or -1
 * @param bumpsEpoch whether the latest transaction's markers carry a higher epoch than its records
 */
public record TransactionMetadata(
        Lineage lineage,
        int timeoutMs,
        TransactionPhase phase,
        Set<TopicPartition> partitions,
        long startMs,
        long updatedMs,
        boolean bumpsEpoch) {
    /**
     * The current, previous and next producer of the transactional id.
     *
     * @param predecessor the replaced id and epoch, if their producer may retry after a lost response; else NONE
     * @param nextId the producer id that takes over once the markers are written, as this one has no epoch left; or -1
     */
    record Lineage(ProducerEpoch producer, ProducerEpoch predecessor, long nextId) {
        Lineage(ProducerEpoch producer, ProducerEpoch predecessor) {
            this(producer, predecessor, ProducerEpoch.NO_ID);
        }

        Lineage afterMarkers() {
            return nextId == ProducerEpoch.NO_ID ? this : new Lineage(ProducerEpoch.first(nextId), predecessor);
        }
    }

    static TransactionMetadata empty(Lineage lineage, int timeoutMs, long nowMs) {
        return new TransactionMetadata(lineage, timeoutMs, TransactionPhase.EMPTY, Set.of(), -1, nowMs, false);
    }

    public ProducerEpoch producer() {
        return lineage.producer;
    }

    /** Whether the claimant is the id and epoch that the current ones replaced, so that its request may be a retry. */
    boolean isPredecessor(ProducerEpoch claimant) {
        return !claimant.equals(ProducerEpoch.NONE) && claimant.equals(lineage.predecessor);
    }

    TransactionMetadata adding(Set<TopicPartition> more, long nowMs) {
        Set<TopicPartition> all = new HashSet<>(partitions);
        all.addAll(more);
        return new TransactionMetadata(
                lineage, timeoutMs, TransactionPhase.ONGOING, Set.copyOf(all), startOr(nowMs), nowMs, false);
    }

    TransactionMetadata ending(boolean commits, Lineage next, long nowMs) {
        TransactionPhase ending = commits ? TransactionPhase.PREPARE_COMMIT : TransactionPhase.PREPARE_ABORT;
        boolean bumps = !next.producer.equals(producer());
        return new TransactionMetadata(next, timeoutMs, ending, partitions, startOr(nowMs), nowMs, bumps);
    }

    /** The state after the markers are written. Unchanged unless it is in a prepare phase. */
    TransactionMetadata completed(long nowMs) {
        if (!phase.isEnding()) {
            return this;
        }
        TransactionPhase complete = phase == TransactionPhase.PREPARE_COMMIT
                ? TransactionPhase.COMPLETE_COMMIT
                : TransactionPhase.COMPLETE_ABORT;
        return new TransactionMetadata(
                lineage.afterMarkers(), timeoutMs, complete, Set.of(), startMs, nowMs, bumpsEpoch);
    }

    TransactionMetadata heldBy(Lineage next, long nowMs) {
        return new TransactionMetadata(next, timeoutMs, phase, partitions, startMs, nowMs, bumpsEpoch);
    }

    TransactionMetadata narrowedTo(Set<TopicPartition> some) {
        return new TransactionMetadata(lineage, timeoutMs, phase, Set.copyOf(some), startMs, updatedMs, bumpsEpoch);
    }

    TxnMarker marker(int coordinatorEpoch) {
        return new TxnMarker(
                producer().id(),
                producer().epoch(),
                phase == TransactionPhase.PREPARE_COMMIT,
                coordinatorEpoch,
                bumpsEpoch);
    }

    private long startOr(long nowMs) {
        return phase == TransactionPhase.ONGOING ? startMs : nowMs;
    }
}

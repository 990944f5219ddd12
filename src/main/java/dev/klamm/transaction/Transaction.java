package dev.klamm.transaction;

import dev.klamm.partition.Marker;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * All that is stored for one transactional id. Times are by the wall clock.
 *
 * @param startMs when the latest transaction began, or -1
 * @param bumpsEpoch whether the latest transaction's markers carry a higher epoch than its records
 */
public record Transaction(
        Lineage lineage,
        int timeoutMs,
        Phase phase,
        Set<TopicPartition> partitions,
        long startMs,
        long updatedMs,
        boolean bumpsEpoch) {
    /**
     * Who holds the id.
     *
     * @param predecessor who it replaced, if that one may ask for it again after a lost answer; else none
     * @param nextId the producer id that takes over once the markers are written, as this one has no epoch left; or -1
     */
    record Lineage(Producer producer, Producer predecessor, long nextId) {
        Lineage(Producer producer, Producer predecessor) {
            this(producer, predecessor, Producer.NO_ID);
        }

        Lineage afterMarkers() {
            return nextId == Producer.NO_ID ? this : new Lineage(Producer.first(nextId), predecessor);
        }
    }

    static Transaction empty(Lineage lineage, int timeoutMs, long nowMs) {
        return new Transaction(lineage, timeoutMs, Phase.EMPTY, Set.of(), -1, nowMs, false);
    }

    public Producer producer() {
        return lineage.producer;
    }

    boolean replaced(Producer claimant) {
        return !claimant.equals(Producer.NONE) && claimant.equals(lineage.predecessor);
    }

    Transaction adding(Set<TopicPartition> more, long nowMs) {
        Set<TopicPartition> all = new HashSet<>(partitions);
        all.addAll(more);
        return new Transaction(lineage, timeoutMs, Phase.ONGOING, Set.copyOf(all), startOr(nowMs), nowMs, false);
    }

    Transaction ending(boolean commits, Lineage next, long nowMs) {
        Phase ending = commits ? Phase.PREPARE_COMMIT : Phase.PREPARE_ABORT;
        boolean bumps = !next.producer.equals(producer());
        return new Transaction(next, timeoutMs, ending, partitions, startOr(nowMs), nowMs, bumps);
    }

    /** What this will be once its markers, if it awaits any, are written. */
    Transaction completed(long nowMs) {
        if (!phase.isEnding()) {
            return this;
        }
        Phase complete = phase == Phase.PREPARE_COMMIT ? Phase.COMPLETE_COMMIT : Phase.COMPLETE_ABORT;
        return new Transaction(lineage.afterMarkers(), timeoutMs, complete, Set.of(), startMs, nowMs, bumpsEpoch);
    }

    Transaction heldBy(Lineage next, long nowMs) {
        return new Transaction(next, timeoutMs, phase, partitions, startMs, nowMs, bumpsEpoch);
    }

    Transaction narrowedTo(Set<TopicPartition> some) {
        return new Transaction(lineage, timeoutMs, phase, Set.copyOf(some), startMs, updatedMs, bumpsEpoch);
    }

    Marker marker(int coordinatorEpoch) {
        return new Marker(
                producer().id(), producer().epoch(), phase == Phase.PREPARE_COMMIT, coordinatorEpoch, bumpsEpoch);
    }

    private long startOr(long nowMs) {
        return phase == Phase.ONGOING ? startMs : nowMs;
    }
}

package dev.klamm.transaction;

import dev.klamm.transaction.TransactionMetadata.Lineage;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Decides a request, as a pure function of its id's state. The errors tell clients to retry, abort or exit. */
sealed interface TransactionRule {
    /** What to do about a request. */
    sealed interface Decision {}

    /** The stored state already satisfies the request. */
    record Grant(ProducerEpoch producer) implements Decision {}

    record Refuse(Errors error) implements Decision {}

    /** The request succeeds once this state is stored. */
    record Store(TransactionMetadata next) implements Decision {}

    /** This abort must be stored first. Then the rule runs again. */
    record Preempt(TransactionMetadata aborting) implements Decision {}

    /** The rule must run again once the markers are written, or a new producer id is there. */
    enum Await implements Decision {
        MARKERS,
        PRODUCER_ID
    }

    /** {@code freshId} is an unused producer id if the rule has asked for one, and otherwise -1. */
    Decision decide(@Nullable TransactionMetadata present, long freshId, long nowMs);

    /**
     * InitProducerId, which fences the id's previous producer.
     *
     * @param claimant the producer id and epoch in the request, or NONE for a new producer
     */
    record Init(ProducerEpoch claimant, int timeoutMs) implements TransactionRule {
        @Override
        public Decision decide(@Nullable TransactionMetadata present, long freshId, long nowMs) {
            if (present == null) {
                return grantNewProducerId(freshId, nowMs);
            }
            TransactionMetadata afterMarkers = present.completed(nowMs);
            ProducerEpoch holder = afterMarkers.producer();
            boolean isRetry = afterMarkers.isPredecessor(claimant) && afterMarkers.phase() != TransactionPhase.ONGOING;
            if (!claimant.equals(ProducerEpoch.NONE) && !claimant.equals(holder) && !isRetry) {
                return new Refuse(Errors.PRODUCER_FENCED);
            } else if (present.phase().isEnding()) {
                return Await.MARKERS;
            } else if (present.phase() == TransactionPhase.ONGOING) {
                return new Preempt(present.ending(false, new Lineage(holder.bumped(), claimant), nowMs));
            } else if (isRetry && !holder.isReserved()) {
                return storeAndGrant(holder, nowMs);
            }
            return holder.isExhausted() ? grantNewProducerId(freshId, nowMs) : storeAndGrant(holder.bumped(), nowMs);
        }

        private Decision grantNewProducerId(long freshId, long nowMs) {
            return freshId == ProducerEpoch.NO_ID
                    ? Await.PRODUCER_ID
                    : storeAndGrant(ProducerEpoch.first(freshId), nowMs);
        }

        private Decision storeAndGrant(ProducerEpoch producer, long nowMs) {
            return new Store(TransactionMetadata.empty(new Lineage(producer, claimant), timeoutMs, nowMs));
        }
    }

    /** AddPartitionsToTxn and AddOffsetsToTxn. The first partition begins a transaction. */
    record Add(ProducerEpoch claimant, Set<TopicPartition> partitions, boolean verifyOnly) implements TransactionRule {
        @Override
        public Decision decide(@Nullable TransactionMetadata present, long freshId, long nowMs) {
            ProducerEpoch holder =
                    present == null ? null : present.completed(nowMs).producer();
            if (present == null || holder == null || holder.id() != claimant.id()) {
                return new Refuse(Errors.INVALID_PRODUCER_ID_MAPPING);
            } else if (!holder.equals(claimant) || holder.isReserved()) {
                return new Refuse(Errors.PRODUCER_FENCED);
            } else if (present.phase().isEnding()) {
                return Await.MARKERS;
            } else if (present.phase() == TransactionPhase.ONGOING
                    && present.partitions().containsAll(partitions)) {
                return new Grant(holder);
            }
            return verifyOnly ? new Refuse(Errors.TRANSACTION_ABORTABLE) : new Store(present.adding(partitions, nowMs));
        }
    }

    /**
     * EndTxn.
     *
     * @param bumpsEpoch whether the producer takes a new epoch for its next transaction (KIP-890). Only then can a late
     *     request be told from one for the next transaction.
     */
    record End(ProducerEpoch claimant, boolean commits, boolean bumpsEpoch) implements TransactionRule {
        @Override
        public Decision decide(@Nullable TransactionMetadata present, long freshId, long nowMs) {
            if (present == null) {
                return new Refuse(Errors.INVALID_PRODUCER_ID_MAPPING);
            }
            Decision decision = decideAfterMarkers(present.completed(nowMs), freshId, nowMs);
            return present.phase().isEnding() && !(decision instanceof Refuse) ? Await.MARKERS : decision;
        }

        private Decision decideAfterMarkers(TransactionMetadata afterMarkers, long freshId, long nowMs) {
            ProducerEpoch holder = afterMarkers.producer();
            TransactionPhase phase = afterMarkers.phase();
            if (bumpsEpoch
                    && afterMarkers.isPredecessor(claimant)
                    && phase != TransactionPhase.ONGOING
                    && phase != TransactionPhase.EMPTY) {
                // A commit after an abort means a timeout. Kafka Streams recovers from that only on PRODUCER_FENCED.
                return commits && phase == TransactionPhase.COMPLETE_ABORT
                        ? new Refuse(Errors.PRODUCER_FENCED)
                        : decideRetry(afterMarkers, freshId, nowMs);
            } else if (holder.id() != claimant.id()) {
                return new Refuse(Errors.INVALID_PRODUCER_ID_MAPPING);
            } else if (!holder.equals(claimant) || holder.isReserved()) {
                return new Refuse(Errors.PRODUCER_FENCED);
            } else if (!bumpsEpoch) {
                return phase == TransactionPhase.ONGOING
                        ? new Store(afterMarkers.ending(commits, new Lineage(holder, ProducerEpoch.NONE), nowMs))
                        : decideRetry(afterMarkers, freshId, nowMs);
            } else if (commits && phase != TransactionPhase.ONGOING) {
                return new Refuse(Errors.INVALID_TXN_STATE);
            }
            // An abort needs no open transaction: the producer cannot know whether one of its writes began one.
            if (holder.isExhausted() && freshId == ProducerEpoch.NO_ID) {
                return Await.PRODUCER_ID;
            }
            long nextId = holder.isExhausted() ? freshId : ProducerEpoch.NO_ID;
            return new Store(afterMarkers.ending(commits, new Lineage(holder.bumped(), holder, nextId), nowMs));
        }

        private Decision decideRetry(TransactionMetadata afterMarkers, long freshId, long nowMs) {
            if (afterMarkers.phase()
                    != (commits ? TransactionPhase.COMPLETE_COMMIT : TransactionPhase.COMPLETE_ABORT)) {
                return new Refuse(Errors.INVALID_TXN_STATE);
            } else if (!afterMarkers.producer().isReserved()) {
                return new Grant(afterMarkers.producer());
            }
            // The abort after a timeout has used up the last epoch.
            return freshId == ProducerEpoch.NO_ID
                    ? Await.PRODUCER_ID
                    : new Store(afterMarkers.heldBy(new Lineage(ProducerEpoch.first(freshId), claimant), nowMs));
        }
    }
}

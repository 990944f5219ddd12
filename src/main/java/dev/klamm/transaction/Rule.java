package dev.klamm.transaction;

import dev.klamm.transaction.Decision.Await;
import dev.klamm.transaction.Decision.Grant;
import dev.klamm.transaction.Decision.Preempt;
import dev.klamm.transaction.Decision.Refuse;
import dev.klamm.transaction.Decision.Store;
import dev.klamm.transaction.Transaction.Lineage;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A request, as a pure function of its transactional id's state. Clients choose to retry, abort or exit by its errors. */
sealed interface Rule {
    /** {@code freshId} is an unused producer id if the rule has asked for one, and otherwise -1. */
    Decision decide(@Nullable Transaction present, long freshId, long nowMs);

    /**
     * InitProducerId, which fences whoever held the id.
     *
     * @param claimant none for a new producer. One that names itself gets a new epoch unless it has been fenced.
     */
    record Init(Producer claimant, int timeoutMs) implements Rule {
        @Override
        public Decision decide(@Nullable Transaction present, long freshId, long nowMs) {
            if (present == null) {
                return startAnew(freshId, nowMs);
            }
            Transaction settled = present.completed(nowMs);
            Producer holder = settled.producer();
            boolean repeats = settled.replaced(claimant) && settled.phase() != Phase.ONGOING;
            if (!claimant.equals(Producer.NONE) && !claimant.equals(holder) && !repeats) {
                return new Refuse(Errors.PRODUCER_FENCED);
            } else if (present.phase().isEnding()) {
                return Await.MARKERS;
            } else if (present.phase() == Phase.ONGOING) {
                return new Preempt(present.ending(false, new Lineage(holder.bumped(), claimant), nowMs));
            } else if (repeats && !holder.isReserved()) {
                return give(holder, nowMs);
            }
            return holder.isExhausted() ? startAnew(freshId, nowMs) : give(holder.bumped(), nowMs);
        }

        private Decision startAnew(long freshId, long nowMs) {
            return freshId == Producer.NO_ID ? Await.PRODUCER_ID : give(Producer.first(freshId), nowMs);
        }

        private Decision give(Producer producer, long nowMs) {
            return new Store(Transaction.empty(new Lineage(producer, claimant), timeoutMs, nowMs));
        }
    }

    /** AddPartitionsToTxn and AddOffsetsToTxn. The first partition begins a transaction. */
    record Add(Producer claimant, Set<TopicPartition> partitions, boolean verifyOnly) implements Rule {
        @Override
        public Decision decide(@Nullable Transaction present, long freshId, long nowMs) {
            Producer holder = present == null ? null : present.completed(nowMs).producer();
            if (present == null || holder == null || holder.id() != claimant.id()) {
                return new Refuse(Errors.INVALID_PRODUCER_ID_MAPPING);
            } else if (!holder.equals(claimant) || holder.isReserved()) {
                return new Refuse(Errors.PRODUCER_FENCED);
            } else if (present.phase().isEnding()) {
                return Await.MARKERS;
            } else if (present.phase() == Phase.ONGOING && present.partitions().containsAll(partitions)) {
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
    record End(Producer claimant, boolean commits, boolean bumpsEpoch) implements Rule {
        @Override
        public Decision decide(@Nullable Transaction present, long freshId, long nowMs) {
            if (present == null) {
                return new Refuse(Errors.INVALID_PRODUCER_ID_MAPPING);
            }
            Decision decision = decideSettled(present.completed(nowMs), freshId, nowMs);
            return present.phase().isEnding() && !(decision instanceof Refuse) ? Await.MARKERS : decision;
        }

        private Decision decideSettled(Transaction settled, long freshId, long nowMs) {
            Producer holder = settled.producer();
            Phase phase = settled.phase();
            if (bumpsEpoch && settled.replaced(claimant) && phase != Phase.ONGOING && phase != Phase.EMPTY) {
                // A commit that lost to the timeout is no fault of the client's, and Kafka Streams survives only this
                // error.
                return commits && phase == Phase.COMPLETE_ABORT
                        ? new Refuse(Errors.PRODUCER_FENCED)
                        : repeat(settled, freshId, nowMs);
            } else if (holder.id() != claimant.id()) {
                return new Refuse(Errors.INVALID_PRODUCER_ID_MAPPING);
            } else if (!holder.equals(claimant) || holder.isReserved()) {
                return new Refuse(Errors.PRODUCER_FENCED);
            } else if (!bumpsEpoch) {
                return phase == Phase.ONGOING
                        ? new Store(settled.ending(commits, new Lineage(holder, Producer.NONE), nowMs))
                        : repeat(settled, freshId, nowMs);
            } else if (commits && phase != Phase.ONGOING) {
                return new Refuse(Errors.INVALID_TXN_STATE);
            }
            // An abort needs no open transaction: the producer cannot know whether a write of its own has begun one.
            if (holder.isExhausted() && freshId == Producer.NO_ID) {
                return Await.PRODUCER_ID;
            }
            long nextId = holder.isExhausted() ? freshId : Producer.NO_ID;
            return new Store(settled.ending(commits, new Lineage(holder.bumped(), holder, nextId), nowMs));
        }

        private Decision repeat(Transaction settled, long freshId, long nowMs) {
            if (settled.phase() != (commits ? Phase.COMPLETE_COMMIT : Phase.COMPLETE_ABORT)) {
                return new Refuse(Errors.INVALID_TXN_STATE);
            } else if (!settled.producer().isReserved()) {
                return new Grant(settled.producer());
            }
            // A timeout has used up the last epoch.
            return freshId == Producer.NO_ID
                    ? Await.PRODUCER_ID
                    : new Store(settled.heldBy(new Lineage(Producer.first(freshId), claimant), nowMs));
        }
    }
}

package dev.klamm.partition;

import dev.klamm.log.Log;
import dev.klamm.partition.isr.AlterPartitionResult;
import dev.klamm.partition.isr.FollowerProgress;
import dev.klamm.partition.isr.Leadership;
import dev.klamm.partition.isr.PendingIsrChange;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Applies the decisions of {@link Leadership}: proposes ISR changes, advances the high watermark, and completes the
 * produces and fetches that wait for it.
 *
 * <p>While a leader is alone in its ISR, a flush takes the place of a second replica: a write with {@code acks=all} is
 * neither acknowledged nor shown to consumers until it is flushed. Other writes cause no flush. One flush runs at a
 * time while appends go on, and the next covers all that arrived meanwhile.
 */
public final class HighWatermarkUpdater {
    /**
     * A high watermark that no records carry to the followers is sent at the end of such a period. The periods are the
     * same for all partitions, so that one fetch response carries all their high watermarks.
     */
    private static final long HIGH_WATERMARK_PERIOD_MS = 250;

    private static final long NEVER = Long.MAX_VALUE;

    private final Replica replica;
    private final ReplicaContext context;
    private final Consumer<Replica> askForTicks;
    private final ProducePurgatory producePurgatory = new ProducePurgatory();
    /** Responses to {@code acks=1} that wait because the broker has no lease. */
    private final ProducePurgatory leaseWaiters = new ProducePurgatory();
    /** Waits for followers to copy what is already acknowledged, by which a connection slows down its producer. */
    private final ProducePurgatory replicationWaiters = new ProducePurgatory();

    /** No {@code acks=all} write lies beyond this offset. Always tracked, since the ISR may shrink to the leader. */
    private long acksAllEndOffset;

    private boolean flushing;
    private List<Integer> loggedIsr = List.of();
    private boolean ticking;
    private long sendHighWatermarkAtMs = NEVER;

    HighWatermarkUpdater(Replica replica, ReplicaContext context, Consumer<Replica> askForTicks) {
        this.replica = replica;
        this.context = context;
        this.askForTicks = askForTicks;
    }

    void onNewLeaderEpoch(Leadership leadership) {
        // The log does not store its records' acks, so a new leader treats them all as written with acks=all.
        acksAllEndOffset = leadership.epochStartOffset();
        loggedIsr = leadership.isr();
    }

    /** To be called before the high watermark can pass the batch. */
    void onStagedWithAcksAll(long endOffset) {
        acksAllEndOffset = Math.max(acksAllEndOffset, endOffset);
    }

    void onTruncated(Leadership leadership) {
        acksAllEndOffset = Math.min(acksAllEndOffset, log().endOffset());
        leadership.onTruncated(log().endOffset());
    }

    void onAppended(long previousEnd) {
        Leadership leadership = replica.leadership();
        if (leadership != null) {
            leadership.onAppend(previousEnd, context.loop().nowMs());
            replica.reader().wakeFollowers();
            advanceHighWatermark();
            if (!leadership.followers().isEmpty()) {
                keepTicking();
            }
        }
    }

    void onFollowerFetch(Leadership current, FollowerProgress follower, long brokerEpoch, long offset) {
        long nowMs = context.loop().nowMs();
        follower.onFetch(brokerEpoch, offset, log().endOffset(), nowMs);
        if (!current.isr().contains(follower.id()) && context.metadata().image().broker(follower.id()) != null) {
            propose(current, current.onFetch(follower, log().highWatermark(), nowMs));
        }
        advanceHighWatermark();
        keepTicking();
    }

    /** Completes once the offset is committed. Throws unless the replica leads. */
    public Future<Void> awaitCommitted(long offset, long deadlineMs) {
        Leadership leadership = replica.requireLeadership(AppendRequest.ANY_EPOCH);
        acksAllEndOffset = Math.max(acksAllEndOffset, offset);
        if (acknowledgeableOffset(leadership) >= offset) {
            return Future.succeededFuture();
        }
        Future<Void> committed = producePurgatory.await(offset, deadlineMs);
        flushIfNeededToCommit(leadership);
        keepTicking();
        return committed;
    }

    /** Without its lease the broker may have been replaced, and would then truncate whatever is not committed. */
    Future<Void> awaitLeaseOrCommit(long offset, long deadlineMs) {
        Leadership leadership = replica.requireLeadership(AppendRequest.ANY_EPOCH);
        if (leadership.followers().isEmpty() || holdsLease() || log().highWatermark() >= offset) {
            return Future.succeededFuture();
        }
        keepTicking();
        return leaseWaiters.await(offset, deadlineMs);
    }

    /** Whether the in-sync followers that still fetch have reached the offset. True if there are none. */
    boolean isReplicated(long offset) {
        Leadership leadership = replica.leadership();
        return leadership == null || replicatedOffset(leadership) >= offset;
    }

    /** Needs no deadline, since the wait ignores a follower that has stopped fetching or lags too long. */
    Future<Void> awaitReplicated(long offset) {
        if (isReplicated(Math.min(offset, log().endOffset()))) {
            return Future.succeededFuture();
        }
        keepTicking();
        return replicationWaiters.await(Math.min(offset, log().endOffset()), Long.MAX_VALUE);
    }

    /** Returns whether the replica needs another tick. Idle replicas get none. */
    boolean onTick() {
        long nowMs = context.loop().nowMs();
        Leadership current = replica.leadership();
        if (current != null) {
            propose(current, current.onTick(log().endOffset(), nowMs));
            advanceHighWatermark();
            producePurgatory.expire(nowMs);
            if (holdsLease()) {
                leaseWaiters.completeUpTo(Long.MAX_VALUE);
            }
            leaseWaiters.expire(nowMs);
            if (nowMs >= sendHighWatermarkAtMs) {
                sendHighWatermarkAtMs = NEVER;
                replica.reader().wakeFollowers();
            }
        }
        ticking = current != null
                && (hasWaiters()
                        || sendHighWatermarkAtMs != NEVER
                        || needsFlushToCommit(current)
                        || !current.isSettled(log().endOffset(), nowMs));
        return ticking;
    }

    void failWaiters(Errors error) {
        producePurgatory.failAll(error);
        leaseWaiters.failAll(error);
        replicationWaiters.failAll(error);
    }

    private boolean hasWaiters() {
        return !producePurgatory.isEmpty() || !leaseWaiters.isEmpty() || !replicationWaiters.isEmpty();
    }

    private boolean holdsLease() {
        return context.self().leases().isHeld(context.loop().nowMs());
    }

    private long replicatedOffset(Leadership leadership) {
        return leadership.replicatedOffset(log().endOffset(), context.loop().nowMs());
    }

    private void keepTicking() {
        if (!ticking) {
            ticking = true;
            askForTicks.accept(replica);
        }
    }

    private void propose(Leadership proposer, @Nullable PendingIsrChange proposal) {
        if (proposal == null) {
            return;
        }
        context.alterPartitionManager()
                .propose(log().topicId(), log().partition().partition(), proposal)
                .onSuccess(result -> replica.guard().run(() -> {
                    if (replica.leadership() == proposer) {
                        proposer.onResult(proposal, result, context.loop().nowMs());
                        onIsrOrRoleChanged();
                        if (result == AlterPartitionResult.NotConfirmed.OUTDATED) {
                            Replica.verifyLeadership(context.zooKeeper(), List.of(replica));
                        }
                    }
                }));
    }

    void onIsrOrRoleChanged() {
        Leadership leadership = replica.leadership();
        if (leadership != null) {
            logIsrChange(leadership.isr());
            advanceHighWatermark();
            if (leadership.isBelowMinIsr(log().config().minInsyncReplicas())) {
                producePurgatory.failAll(Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND);
            }
            replica.reader().wakeConsumers();
            replica.reader().wakeFollowers();
            keepTicking();
        }
    }

    /** Within a leader epoch the ISR changes only as its leader proposes, so the reasons are known here. */
    private void logIsrChange(List<Integer> isr) {
        if (!isr.equals(loggedIsr)) {
            context.alterPartitionManager()
                    .changeLog()
                    .note(
                            log().partition(),
                            loggedIsr,
                            isr,
                            id -> "it has lagged behind the leader for more than replica.lag.time.max.ms ("
                                    + context.settings().lagMaxMs() + ")",
                            "it has caught up with the leader");
            loggedIsr = isr;
        }
    }

    private void advanceHighWatermark() {
        Leadership leadership = replica.leadership();
        if (leadership == null) {
            return;
        }
        long nowMs = context.loop().nowMs();
        long committed =
                leadership.committedOffset(log().endOffset(), log().config().minInsyncReplicas(), nowMs);
        if (needsFlushToCommit(leadership)) {
            committed = Math.min(committed, log().flushedOffset());
        }
        boolean advances = committed > log().highWatermark();
        if (advances) {
            log().setHighWatermark(committed);
        }
        producePurgatory.completeUpTo(acknowledgeableOffset(leadership));
        leaseWaiters.completeUpTo(log().highWatermark());
        if (!replicationWaiters.isEmpty()) {
            replicationWaiters.completeUpTo(replicatedOffset(leadership));
        }
        if (advances) {
            replica.reader().wakeConsumers();
            if (context.settings().rackAwareReads()) {
                replica.reader().wakeFollowers(); // Consumers may be fetching from them.
            } else if (sendHighWatermarkAtMs == NEVER && !leadership.followers().isEmpty()) {
                sendHighWatermarkAtMs =
                        nowMs - Math.floorMod(nowMs, HIGH_WATERMARK_PERIOD_MS) + HIGH_WATERMARK_PERIOD_MS;
                keepTicking();
            }
        }
        flushIfNeededToCommit(leadership);
    }

    /** A retried batch may lie below the high watermark and be unflushed, if it was committed under a larger ISR. */
    private long acknowledgeableOffset(Leadership leadership) {
        long highWatermark = log().highWatermark();
        return needsFlushToCommit(leadership) ? Math.min(highWatermark, log().flushedOffset()) : highWatermark;
    }

    /** Whether records wait for a flush. If so, nothing beyond the log's flushed offset counts as committed. */
    private boolean needsFlushToCommit(Leadership leadership) {
        return leadership.isr().size() == 1
                && log().flushedOffset() < acksAllEndOffset
                && context.settings().flushesUnreplicated().getAsBoolean();
    }

    /** A failed flush takes the replica offline. If it failed only because the log is moving, the next tick retries. */
    private void flushIfNeededToCommit(Leadership leadership) {
        if (!needsFlushToCommit(leadership)) {
            return;
        }
        keepTicking();
        if (!flushing) {
            flushing = true;
            replica.guard().onComplete(replica.offlineOnFailure(log().flush()), outcome -> {
                flushing = false;
                if (outcome.succeeded()) {
                    advanceHighWatermark();
                }
            });
        }
    }

    private Log log() {
        return replica.log();
    }
}

package dev.klamm.transaction;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.transaction.TransactionDecision.Await;
import dev.klamm.transaction.TransactionMetadata.Lineage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ListTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out what the {@link TransactionRule}s decide for one id, and times its transactions.
 *
 * <p>A request builds on writes that are still under way, so that the partitions of one transaction, and the end of one
 * with the start of the next, can share a batch. That is safe because each record holds the whole state, and because no
 * answer, marker or description rests on anything but what is committed.
 */
final class TransactionalId {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionalId.class);

    /** Markers take a moment as a rule, and a request that waits for them spares its client a back-off. */
    static final long HOLD_FOR_MARKERS_MS = 500;

    static final long RETRY_ABORT_MS = 100;

    record Request(TransactionRule rule, Consumer<TransactionResult<ProducerEpoch>> reply) {
        void refuse(Errors error) {
            reply.accept(TransactionResult.noProducer(error));
        }
    }

    private final String name;
    private final TransactionShard shard;
    private final TransactionContext context;
    /** The timeout of an ongoing transaction, or the end of the hold for one that is ending. */
    private final CoordinatorTimers.ShardTimer shardTimer;

    private @Nullable TransactionMetadata committed;
    private @Nullable TransactionMetadata latest;
    private int openWrites;
    private List<Request> waiting = new ArrayList<>(0);
    private @Nullable MarkerDelivery markers;
    private boolean markersOverdue;
    private @Nullable TransactionState listed;

    TransactionalId(String name, TransactionShard shard, TransactionContext context) {
        this.name = name;
        this.shard = shard;
        this.context = context;
        this.shardTimer = context.timers().create(this::onAlarm);
    }

    /** Takes over from the last coordinator, and finishes what that one had decided. */
    void resume(TransactionMetadata stored, Now now) {
        latest = stored;
        onCommitted(stored, now);
        if (stored.phase() == TransactionPhase.ONGOING) {
            long elapsedMs = Math.max(0, now.wallMs() - stored.startMs());
            shardTimer.set(now, stored.timeoutMs() - elapsedMs);
        }
    }

    /** While it is ending, a transaction is shown with the partitions that still lack their markers. */
    @Nullable
    TransactionMetadata describe() {
        return committed != null && markers != null ? committed.narrowedTo(markers.missing()) : committed;
    }

    /**
     * Null unless the id is stored and passes the filter. Answers share the entry until the id changes, or many lists at
     * once would fill the heap. Nobody may alter it.
     */
    @Nullable
    TransactionState listedIf(Predicate<TransactionMetadata> filter) {
        if (committed == null || !filter.test(committed)) {
            return null;
        }
        if (listed == null) {
            listed = new TransactionState()
                    .setTransactionalId(name)
                    .setProducerId(committed.producer().id())
                    .setTransactionState(committed.phase().wireName());
        }
        return listed;
    }

    void handle(Request request, long freshId, Now now) {
        TransactionDecision decision = request.rule.decide(latest, freshId, now.wallMs());
        if (decision instanceof TransactionDecision.Store store) {
            ProducerEpoch granted = store.next().lineage().afterMarkers().producer();
            write(store.next(), request, () -> request.reply.accept(TransactionResult.of(granted)));
        } else if (decision instanceof TransactionDecision.Preempt preempt) {
            write(preempt.aborting(), request, () -> waiting.add(0, request));
        } else if (decision == Await.PRODUCER_ID) {
            shard.retryWithProducerId(name, request);
        } else if (openWrites > 0 || (decision == Await.MARKERS && !markersOverdue)) {
            waiting.add(request);
        } else if (decision instanceof TransactionDecision.Grant grant) {
            request.reply.accept(TransactionResult.of(grant.producer()));
        } else {
            request.refuse(
                    decision instanceof TransactionDecision.Refuse refusal
                            ? refusal.error()
                            : Errors.CONCURRENT_TRANSACTIONS);
        }
        leaveIfUnused();
    }

    void expireIfIdleSince(long wallMs) {
        if (openWrites == 0 && latest != null && !latest.phase().isUnfinished() && latest.updatedMs() <= wallMs) {
            write(null, (error, now) -> {});
        }
    }

    void onUnloaded() {
        if (markers != null) {
            markers.cancel();
        }
        context.meters().onChange(committed, null);
        takeWaiting().forEach(request -> request.refuse(Errors.NOT_COORDINATOR));
    }

    private void write(TransactionMetadata next, Request request, Runnable onStored) {
        write(next, (error, now) -> {
            switch (error) {
                case NONE -> onStored.run();
                case MESSAGE_TOO_LARGE -> request.refuse(Errors.UNKNOWN_SERVER_ERROR);
                case NOT_COORDINATOR -> request.refuse(error);
                default -> request.refuse(Errors.COORDINATOR_NOT_AVAILABLE);
            }
        });
    }

    private void write(@Nullable TransactionMetadata next, CoordinatorWriter.Completion completion) {
        latest = next;
        openWrites++;
        CoordinatorRecord record =
                TransactionRecords.of(name, next, context.cluster().isFinalized());
        context.writer().write(List.of(record), (error, now) -> {
            completion.onDone(error, now);
            if (--openWrites == 0 && error != Errors.NONE) {
                latest = committed;
            }
            if (error == Errors.NONE) {
                onCommitted(next, now);
            }
            retryWaiting(now);
            leaveIfUnused();
        });
    }

    private void onCommitted(@Nullable TransactionMetadata next, Now now) {
        boolean wasOngoing = committed != null && committed.phase() == TransactionPhase.ONGOING;
        context.meters().onChange(committed, next);
        committed = next;
        listed = null;
        if (next != null && next.phase().isEnding()) {
            markersOverdue = false;
            shardTimer.set(now, HOLD_FOR_MARKERS_MS);
            markers = new MarkerDelivery(
                    context, next.partitions(), () -> next.marker(shard.epoch()), done -> onMarkersWritten(next, done));
            markers.start(now);
        } else if (next != null && next.phase() == TransactionPhase.ONGOING && !wasOngoing) {
            shardTimer.set(now, next.timeoutMs());
        }
    }

    /**
     * The end follows from what is committed, so it counts at once. Should its record be lost, the next coordinator
     * repeats the markers, which is harmless while no later record, and so no later transaction, exists.
     */
    private void onMarkersWritten(TransactionMetadata ending, Now now) {
        markers = null;
        shardTimer.cancel();
        TransactionMetadata complete = ending.completed(now.wallMs());
        context.meters().onCompleted(complete.phase());
        onCommitted(complete, now);
        write(complete, (error, later) -> {});
        retryWaiting(now);
    }

    private void onAlarm(Now now) {
        if (markers != null) {
            markersOverdue = true;
            retryWaiting(now);
            return;
        }
        shardTimer.set(now, RETRY_ABORT_MS);
        TransactionMetadata overdue = committed;
        if (overdue != null && openWrites == 0) {
            ProducerEpoch producer = overdue.producer();
            write(overdue.ending(false, new Lineage(producer.bumped(), producer), now.wallMs()), (error, later) -> {
                if (error == Errors.NONE) {
                    context.meters().onTimeout();
                    LOG.info("Aborting the transaction of {}, which took over {} ms.", name, overdue.timeoutMs());
                }
            });
        }
    }

    private void retryWaiting(Now now) {
        takeWaiting().forEach(request -> handle(request, ProducerEpoch.NO_ID, now));
    }

    private List<Request> takeWaiting() {
        List<Request> requests = waiting;
        waiting = new ArrayList<>(0);
        return requests;
    }

    private void leaveIfUnused() {
        if (latest == null && openWrites == 0) {
            shard.forget(name, this);
        }
    }
}

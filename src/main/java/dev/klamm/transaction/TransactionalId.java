package dev.klamm.transaction;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.transaction.TransactionMetadata.Lineage;
import dev.klamm.transaction.TransactionRule.Await;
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
 * Carries out what the {@link TransactionRule}s decide for one id, and times out its transactions.
 *
 * <p>A request builds on writes that are still in flight, so that the partitions of one transaction, and the end of one
 * with the start of the next, can share a batch. That is safe because each record holds the whole state, and because
 * responses, markers and descriptions use only committed state.
 */
final class TransactionalId {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionalId.class);

    /** How long a request waits for markers before it gets CONCURRENT_TRANSACTIONS and its client backs off. */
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
    /**
     * Fires when an ongoing transaction times out, and again until its abort is stored. Once a transaction is ending,
     * it fires after {@link #HOLD_FOR_MARKERS_MS} instead.
     */
    private final CoordinatorTimers.ShardTimer timer;

    private @Nullable TransactionMetadata committed;

    /** The state once all writes in flight have committed. Null if the id has none, or is being deleted. */
    private @Nullable TransactionMetadata latest;

    private int writesInFlight;
    private List<Request> waiting = new ArrayList<>(0);
    private @Nullable MarkerDelivery markers;
    private boolean markersOverdue;
    private @Nullable TransactionState listed;

    TransactionalId(String name, TransactionShard shard, TransactionContext context) {
        this.name = name;
        this.shard = shard;
        this.context = context;
        this.timer = context.timers().create(this::onTimer);
    }

    /** Takes over from the previous coordinator: resends the markers of a prepared transaction, or sets the timeout. */
    void resume(TransactionMetadata stored, Now now) {
        latest = stored;
        onCommitted(stored, now);
        if (stored.phase() == TransactionPhase.ONGOING) {
            long elapsedMs = Math.max(0, now.wallMs() - stored.startMs());
            timer.set(now, stored.timeoutMs() - elapsedMs);
        }
    }

    /** While it is ending, a transaction is shown with the partitions that still lack their markers. */
    @Nullable
    TransactionMetadata describe() {
        return committed != null && markers != null ? committed.narrowedTo(markers.missing()) : committed;
    }

    /**
     * Null unless the id is stored and passes the filter. Cached, as copies for concurrent ListTransactions responses
     * would fill the heap. Callers must not modify it.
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
        TransactionRule.Decision decision = request.rule.decide(latest, freshId, now.wallMs());
        if (decision instanceof TransactionRule.Store store) {
            ProducerEpoch granted = store.next().lineage().afterMarkers().producer();
            write(store.next(), request, () -> request.reply.accept(TransactionResult.of(granted)));
        } else if (decision instanceof TransactionRule.Preempt preempt) {
            write(preempt.aborting(), request, () -> waiting.add(0, request));
        } else if (decision == Await.PRODUCER_ID) {
            shard.retryWithProducerId(name, request);
        } else if (writesInFlight > 0 || (decision == Await.MARKERS && !markersOverdue)) {
            waiting.add(request);
        } else if (decision instanceof TransactionRule.Grant grant) {
            request.reply.accept(TransactionResult.of(grant.producer()));
        } else {
            request.refuse(
                    decision instanceof TransactionRule.Refuse refusal
                            ? refusal.error()
                            : Errors.CONCURRENT_TRANSACTIONS);
        }
        removeFromShardIfUnused();
    }

    void expireIfIdleSince(long wallMs) {
        if (writesInFlight == 0 && latest != null && !latest.phase().isUnfinished() && latest.updatedMs() <= wallMs) {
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
        writesInFlight++;
        CoordinatorRecord record =
                TransactionRecords.of(name, next, context.cluster().isFinalized());
        context.writer().write(List.of(record), (error, now) -> {
            completion.onDone(error, now);
            if (--writesInFlight == 0 && error != Errors.NONE) {
                latest = committed;
            }
            if (error == Errors.NONE) {
                onCommitted(next, now);
            }
            retryWaiting(now);
            removeFromShardIfUnused();
        });
    }

    private void onCommitted(@Nullable TransactionMetadata next, Now now) {
        boolean wasOngoing = committed != null && committed.phase() == TransactionPhase.ONGOING;
        context.meters().onChange(committed, next);
        committed = next;
        listed = null;
        if (next != null && next.phase().isEnding()) {
            markersOverdue = false;
            timer.set(now, HOLD_FOR_MARKERS_MS);
            markers = new MarkerDelivery(
                    context, next.partitions(), () -> next.marker(shard.epoch()), done -> onMarkersWritten(next, done));
            markers.start(now);
        } else if (next != null && next.phase() == TransactionPhase.ONGOING && !wasOngoing) {
            timer.set(now, next.timeoutMs());
        }
    }

    /**
     * The complete phase follows from the committed prepare record, so it applies before it is stored. If its record is
     * lost, the next coordinator repeats the markers. That is harmless, as no later transaction can be stored either.
     */
    private void onMarkersWritten(TransactionMetadata ending, Now now) {
        markers = null;
        timer.cancel();
        TransactionMetadata complete = ending.completed(now.wallMs());
        context.meters().onCompleted(complete.phase());
        onCommitted(complete, now);
        write(complete, (error, later) -> {});
        retryWaiting(now);
    }

    private void onTimer(Now now) {
        if (markers != null) {
            markersOverdue = true;
            retryWaiting(now);
            return;
        }
        timer.set(now, RETRY_ABORT_MS);
        TransactionMetadata overdue = committed;
        if (overdue != null && writesInFlight == 0) {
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

    private void removeFromShardIfUnused() {
        if (latest == null && writesInFlight == 0) {
            shard.forget(name, this);
        }
    }
}

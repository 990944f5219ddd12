package dev.klamm.share;

import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.GuardedLoop;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.share.delivery.InFlightRecords;
import dev.klamm.share.state.ShareUpdate;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.FencedLeaderEpochException;
import org.apache.kafka.common.errors.FencedStateEpochException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Stores a share partition's changes. One write is in flight, and the next carries all that has changed meanwhile. A
 * write that fails is repeated until it succeeds or is fenced, so the stored state never misses a change.
 */
final class StateWriter {
    private static final FaultLog FAULTS =
            new FaultLog(LoggerFactory.getLogger(StateWriter.class), FaultLog.FAILOVER_MS);

    private final Object key;
    private final InFlightRecords records;
    private final IntSupplier leaderEpoch;
    private final Function<ShareUpdate, Future<Void>> store;
    private final GuardedLoop loop;
    private final Runnable onChange;
    private final Backoff backoff = new Backoff(100, 2_000);
    private final DeliveryLease lease = new DeliveryLease();
    private List<Promise<Void>> inThisWrite = new ArrayList<>();
    private List<Promise<Void>> inNextWrite = new ArrayList<>();
    private boolean writing;
    private @Nullable String failure;
    private boolean closed;

    /** {@code onChange} runs after each attempt. The log names the share partition by its {@code key}. */
    StateWriter(
            InFlightRecords records,
            IntSupplier leaderEpoch,
            Function<ShareUpdate, Future<Void>> store,
            Object key,
            GuardedLoop loop,
            Runnable onChange) {
        this.records = records;
        this.leaderEpoch = leaderEpoch;
        this.store = store;
        this.key = key;
        this.loop = loop;
        this.onChange = onChange;
    }

    /** Completes once all changes so far are committed. After a failure they may still be stored later. */
    Future<Void> whenStored() {
        if (isIdle()) {
            return Future.succeededFuture();
        }
        Promise<Void> stored = Promise.promise();
        (records.hasUpdate() ? inNextWrite : inThisWrite).add(stored);
        return stored.future();
    }

    boolean isIdle() {
        return !writing && !records.hasUpdate();
    }

    DeliveryLease lease() {
        return lease;
    }

    boolean isFailing() {
        return failure != null;
    }

    /** Why the last write failed, or null. */
    @Nullable
    String failure() {
        return failure;
    }

    /** Whether another leader, or an operator, has taken the state. Nothing more is written then. */
    boolean isFenced() {
        return closed;
    }

    void flush() {
        if (!writing && !closed && (records.hasUpdate() || loop.nowMs() >= lease.renewalMs())) {
            writing = true;
            inThisWrite = inNextWrite;
            inNextWrite = new ArrayList<>();
            write(records.takeUpdate(leaderEpoch.getAsInt()));
        }
    }

    void close() {
        closed = true;
        FAULTS.forget(key);
        failAll(Errors.NOT_LEADER_OR_FOLLOWER.exception());
    }

    private void write(ShareUpdate update) {
        if (closed) {
            return;
        }
        long startMs = loop.nowMs();
        loop.onComplete(store.apply(update), outcome -> {
            if (closed) {
                return;
            }
            Throwable cause = outcome.cause();
            failure = cause == null ? null : String.valueOf(cause.getMessage());
            if (cause == null) {
                onStored(startMs);
            } else if (cause instanceof FencedLeaderEpochException || cause instanceof FencedStateEpochException) {
                close();
            } else {
                FAULTS.warn(key, "{} delivers nothing until its state can be stored: {}", key, cause.getMessage());
                failAll(Errors.COORDINATOR_NOT_AVAILABLE.exception(
                        "The acknowledgement is not stored yet, and may be lost: " + cause.getMessage()));
                loop.schedule(backoff.nextMs(), () -> write(update));
            }
            onChange.run();
        });
    }

    private void onStored(long startMs) {
        writing = false;
        backoff.reset();
        lease.onStored(startMs);
        if (lease.isHeld(loop.nowMs())) {
            FAULTS.ended(key, "The state of {} is stored again.", key);
        } else {
            FAULTS.warn(
                    key,
                    "{} delivers nothing while storing its state takes over {} ms. Check the brokers that hold {}.",
                    key,
                    DeliveryLease.DURATION_MS,
                    InternalTopic.SHARE_GROUP_STATE);
        }
        List<Promise<Void>> confirmed = inThisWrite;
        inThisWrite = new ArrayList<>();
        confirmed.forEach(Promise::complete);
    }

    private void failAll(ApiException cause) {
        List<Promise<Void>> unsure = inThisWrite;
        unsure.addAll(inNextWrite);
        inThisWrite = new ArrayList<>();
        inNextWrite = new ArrayList<>();
        unsure.forEach(waiter -> waiter.fail(cause));
    }
}

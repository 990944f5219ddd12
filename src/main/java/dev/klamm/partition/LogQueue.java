package dev.klamm.partition;

import dev.klamm.loop.GuardedLoop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The one order in which a replica's log changes. A step may have to wait, for a roll or a decompression, and then
 * nothing overtakes it. The steps that one turn of the loop brings run together, so their batches share a write.
 */
public final class LogQueue {
    interface Step {
        /** Either finishes and returns null, or names what it waits for. It is tried again after that wait. */
        @Nullable
        Supplier<Future<?>> tryRun();

        /** The disk has stalled, so this step's turn may be long in coming. It is still tried then. */
        default void onStalled() {}
    }

    private final GuardedLoop guard;
    private final Runnable writeStaged;
    private final Runnable drain = this::drain;
    private final Queue<Step> steps = new ArrayDeque<>(0);
    /** A drain is due, running or waiting. */
    private boolean active;

    private boolean stalled;

    /** {@code writeStaged} runs before any wait, and when no step is left. */
    LogQueue(GuardedLoop guard, Runnable writeStaged) {
        this.guard = guard;
        this.writeStaged = writeStaged;
    }

    boolean isIdle() {
        return !active;
    }

    void add(Step step) {
        steps.add(step);
        if (stalled) {
            step.onStalled();
        }
        if (!active) {
            active = true;
            guard.execute(drain);
        }
    }

    void setStalled(boolean now) {
        stalled = now;
        if (now) {
            List.copyOf(steps).forEach(Step::onStalled);
        }
    }

    /** Runs the work with nothing staged, and holds back later steps until it is done. */
    public <T> Future<T> exclusively(Supplier<Future<T>> work) {
        Promise<T> outcome = Promise.promise();
        add(() -> outcome.future().isComplete()
                ? null
                : () -> start(work).onComplete(done -> guard.run(() -> outcome.handle(done))));
        return outcome.future();
    }

    /** It goes on after a step has thrown: the replica is then offline, and the other steps are refused in turn. */
    private void drain() {
        while (!steps.isEmpty()) {
            Supplier<Future<?>> wait = tryRun(steps.element());
            if (wait == null) {
                steps.remove();
            } else {
                guard.run(writeStaged);
                Future<?> waited = start(() -> wait.get().mapEmpty());
                if (!waited.isComplete()) {
                    waited.onComplete(done -> drain());
                    return;
                }
            }
        }
        active = false;
        guard.run(writeStaged);
    }

    private @Nullable Supplier<Future<?>> tryRun(Step step) {
        try {
            return step.tryRun();
        } catch (RuntimeException e) {
            guard.fail(e);
            return null;
        }
    }

    private <T> Future<T> start(Supplier<Future<T>> work) {
        try {
            return work.get();
        } catch (ApiException refusal) {
            return Future.failedFuture(refusal);
        } catch (RuntimeException e) {
            guard.fail(e);
            return Future.failedFuture(Errors.KAFKA_STORAGE_ERROR.exception());
        }
    }
}

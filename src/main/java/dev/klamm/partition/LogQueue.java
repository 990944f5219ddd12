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
 * Serializes all changes to a replica's log. A step may have to wait, for a segment roll or a decompression, and no
 * later step overtakes it. Steps that are added in one turn of the loop run together, so their batches share a write.
 */
public final class LogQueue {
    interface Step {
        /** Either finishes and returns null, or returns the work to wait for. The step is run again after that work. */
        @Nullable
        Supplier<Future<?>> tryRun();

        /** The disk has stalled, so this step may wait long. It is still run when its turn comes. */
        default void onStalled() {}
    }

    private final GuardedLoop guard;
    private final Runnable writeStaged;
    private final Runnable drain = this::drain;
    private final Queue<Step> steps = new ArrayDeque<>(0);
    /** True from when {@link #drain} is scheduled until no step is left, including while a step waits. */
    private boolean draining;

    private boolean stalled;

    /** {@code writeStaged} runs before any wait, and when no step is left. */
    LogQueue(GuardedLoop guard, Runnable writeStaged) {
        this.guard = guard;
        this.writeStaged = writeStaged;
    }

    boolean isIdle() {
        return !draining;
    }

    void add(Step step) {
        steps.add(step);
        if (stalled) {
            step.onStalled();
        }
        if (!draining) {
            draining = true;
            guard.execute(drain);
        }
    }

    void setStalled(boolean now) {
        stalled = now;
        if (now) {
            List.copyOf(steps).forEach(Step::onStalled);
        }
    }

    /** Runs the work once all staged batches are written, and holds back later steps until it is done. */
    public <T> Future<T> exclusively(Supplier<Future<T>> work) {
        Promise<T> outcome = Promise.promise();
        add(() -> outcome.future().isComplete()
                ? null
                : () -> start(work).onComplete(done -> guard.run(() -> outcome.handle(done))));
        return outcome.future();
    }

    /** Continues after a step has thrown: the replica is then offline, and each later step fails when it runs. */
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
        draining = false;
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

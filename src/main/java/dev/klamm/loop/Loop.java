package dev.klamm.loop;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Supplier;

/**
 * An event loop, whose thread owns state. Only {@link #execute} and {@link #call} may be called from another thread.
 *
 * <p>One rule says where a future completes: <b>on the caller's loop</b>. So the caller's callbacks may use the
 * caller's state, and no other. For a caller that is on no loop, the future completes on the loop that did the work.
 */
public interface Loop {
    interface Timer {
        void cancel();
    }

    /** Monotonic, for timeouts. */
    long nowMs();

    /** The time of day, for timestamps. */
    long wallClockMs();

    /** Runs the task on this loop, later. Tasks from one thread run in the order of their submission. */
    void execute(Runnable task);

    Timer schedule(long delayMs, Runnable task);

    /**
     * Starts the work on this loop, and completes on the caller's. Whatever the work throws fails the future. The
     * default suits a loop that is the only one of its process, as in a simulation.
     */
    default <T> Future<T> call(Supplier<Future<T>> work) {
        return ask(this, () -> attempt(work));
    }

    /**
     * As {@code other.call(work)}, for a caller that runs on this loop. It allocates less, so the data path uses it,
     * and an {@link Error} in the work stops the broker.
     */
    default <T> Future<T> ask(Loop other, Supplier<Future<T>> work) {
        Promise<T> promise = Promise.promise();
        other.execute(() -> {
            Future<T> outcome;
            try {
                outcome = work.get();
            } catch (RuntimeException e) {
                outcome = Future.failedFuture(e);
            }
            outcome.onComplete((result, failure) -> execute(() -> promise.complete(result, failure)));
        });
        return promise.future();
    }

    /** Starts the work at once on the calling thread. Whatever it throws fails the future. */
    static <T> Future<T> attempt(Supplier<Future<T>> work) {
        return Future.succeededFuture().compose(started -> work.get());
    }
}

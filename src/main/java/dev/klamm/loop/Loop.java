package dev.klamm.loop;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Supplier;

/** A thread that owns state. Only {@link #execute} may be called from another thread. */
public interface Loop {
    interface Timer {
        void cancel();
    }

    /** Monotonic, for timeouts. */
    long nowMs();

    /** The time of day, for timestamps. */
    long wallClockMs();

    /** Runs the task on this loop, later. Tasks from one thread run in the order in which it gave them. */
    void execute(Runnable task);

    Timer schedule(long delayMs, Runnable task);

    /** Starts the work on another loop, and brings its outcome home to this one. */
    default <T> Future<T> ask(Loop other, Supplier<Future<T>> work) {
        Promise<T> answer = Promise.promise();
        other.execute(() -> {
            Future<T> outcome;
            try {
                outcome = work.get();
            } catch (RuntimeException e) {
                outcome = Future.failedFuture(e);
            }
            outcome.onComplete((result, failure) -> execute(() -> answer.complete(result, failure)));
        });
        return answer.future();
    }
}

package dev.klamm.loop;

import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Wraps a loop for one owner of state: a replica, a controller's term, a coordinator's partition or a fetcher. An
 * exception in the owner's tasks goes to its handler, which takes the owner out of service, since its state may be half
 * changed. An {@link Error} stops the broker, and so does an exception in a task on an unwrapped loop.
 */
public final class GuardedLoop implements Loop {
    private final Loop loop;
    private final Consumer<Throwable> onFailure;

    /** The handler runs on the loop, possibly inside one of the owner's own methods, and possibly more than once. */
    public GuardedLoop(Loop loop, Consumer<Throwable> onFailure) {
        this.loop = loop;
        this.onFailure = onFailure;
    }

    /** Runs the task now. */
    public void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    /** Like {@link Future#onComplete}, but an exception in the callback goes to this owner's handler. */
    public <T> void onComplete(Future<T> future, Consumer<AsyncResult<T>> callback) {
        future.onComplete(outcome -> run(() -> callback.accept(outcome)));
    }

    /** Reports an unexpected failure that was caught elsewhere, such as by a future whose step threw. */
    public void fail(Throwable cause) {
        UnexpectedErrors.stopBrokerIfError(cause);
        try {
            onFailure.accept(cause);
        } catch (RuntimeException e) {
            // Rethrown in a separate task, since the caller may be a future's step, which would swallow it.
            loop.execute(() -> {
                throw e;
            });
        }
    }

    @Override
    public long nowMs() {
        return loop.nowMs();
    }

    @Override
    public long wallClockMs() {
        return loop.wallClockMs();
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(() -> run(task));
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        return loop.schedule(delayMs, () -> run(task));
    }

    @Override
    public <T> Future<T> call(Supplier<Future<T>> work) {
        return loop.call(work);
    }
}

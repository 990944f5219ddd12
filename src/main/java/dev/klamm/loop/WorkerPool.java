package dev.klamm.loop;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** Lazily started threads for work that would block an event loop. Futures complete on the caller's context. */
public final class WorkerPool {
    private final WorkerExecutor pool;

    public WorkerPool(Vertx vertx, String name, int threads) {
        pool = vertx.createSharedWorkerExecutor(name, threads);
    }

    public <T> Future<T> run(Callable<T> task) {
        return pool.executeBlocking(task, false);
    }

    /** Wraps a blocking step for {@link Future#compose}. */
    public <A, B> Function<A, Future<B>> then(Function<A, B> step) {
        return input -> run(() -> step.apply(input));
    }
}

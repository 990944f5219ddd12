package dev.klamm.dashboard;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.util.concurrent.Callable;
import java.util.function.Function;

/**
 * The dashboard's own threads, made when first needed. Its event loop also carries records, so whatever grows with the
 * cluster or with a record is done here. Tasks complete on the caller's context.
 */
public final class Workers {
    private static final int THREADS = 2;

    private final WorkerExecutor pool;

    Workers(Vertx vertx) {
        pool = vertx.createSharedWorkerExecutor("klamm-dashboard", THREADS);
    }

    public <T> Future<T> run(Callable<T> task) {
        return pool.executeBlocking(task, false);
    }

    /** For {@link Future#compose}. */
    public <A, B> Function<A, Future<B>> then(Function<A, B> step) {
        return input -> run(() -> step.apply(input));
    }
}

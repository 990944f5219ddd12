package dev.klamm.coordinator;

import dev.klamm.log.io.BlockingExecutor;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.concurrent.Callable;

/** Vert.x's worker pool, for the verticle of this context. */
public record VertxWorkers(Context context) implements BlockingExecutor {
    @Override
    public <T> Future<T> run(Callable<T> task) {
        return context.executeBlocking(task, false);
    }
}

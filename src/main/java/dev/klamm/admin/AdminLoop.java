package dev.klamm.admin;

import dev.klamm.loop.Unexpected;
import dev.klamm.zookeeper.ZooKeeperException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.TimeoutException;

/** The event loop on which an administrative part keeps its state. */
record AdminLoop(Context context) {
    /** Runs the work on this loop, and brings its outcome, thrown or not, back to the caller's. */
    <T> Future<T> run(Supplier<Future<T>> work) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        context.runOnContext(ignored -> attempt(work)
                .onComplete(outcome::complete, failure -> outcome.completeExceptionally(inKafkasTerms(failure))));
        Context caller = Vertx.currentContext();
        return Future.fromCompletionStage(outcome, caller == null ? context : caller);
    }

    static <T> Future<T> attempt(Supplier<Future<T>> work) {
        return Future.succeededFuture().compose(started -> work.get());
    }

    private static Throwable inKafkasTerms(Throwable failure) {
        Unexpected.inRequest(failure);
        return ZooKeeperException.isTransient(failure)
                ? new TimeoutException("ZooKeeper does not answer. Try again.")
                : failure;
    }
}

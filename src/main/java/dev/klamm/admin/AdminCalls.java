package dev.klamm.admin;

import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.zookeeper.ZooKeeperException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.TimeoutException;

/** Runs administrative work with {@link Loop#call}, and reports an outage of ZooKeeper as an error that clients retry. */
record AdminCalls(Context context) {
    <T> Future<T> run(Supplier<Future<T>> work) {
        return BatchingLoop.of(context).call(() -> Loop.attempt(work).recover(AdminCalls::toKafkaError));
    }

    private static <T> Future<T> toKafkaError(Throwable failure) {
        UnexpectedErrors.inRequest(failure);
        return Future.failedFuture(
                ZooKeeperException.isTransient(failure)
                        ? new TimeoutException("ZooKeeper does not answer. Try again.")
                        : failure);
    }
}

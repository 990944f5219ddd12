package dev.klamm.tier;

import dev.klamm.loop.Loop;
import dev.klamm.metadata.Features;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.KafkaStorageException;

/**
 * What all of a broker's tiered partitions share.
 *
 * @param onHeadChanged raises the broker's metadata counter, so that a ZooKeeper with an older head is noticed
 * @param writers for uploads and deletions
 * @param searchers for look-ups by time, which wait for downloads and decompress batches
 */
record TierContext(
        int brokerId,
        Features features,
        Runnable onHeadChanged,
        long intervalMs,
        ObjectStore store,
        DownloadCache downloads,
        Executor writers,
        Executor searchers,
        TierMetrics meters) {

    /** Runs blocking work on the threads, and completes on the loop. */
    static <T> Future<T> run(Loop loop, Executor threads, Callable<T> work) {
        var outcome = new CompletableFuture<T>();
        try {
            threads.execute(() -> {
                try {
                    outcome.complete(work.call());
                } catch (Exception | OutOfMemoryError e) {
                    outcome.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException full) {
            outcome.completeExceptionally(full);
        }
        return bringTo(loop, outcome);
    }

    /** To be called on the loop, where the result completes: at once, if the work is already done. */
    @SuppressWarnings("FutureReturnValueIgnored")
    static <T> Future<T> bringTo(Loop loop, CompletableFuture<T> work) {
        Promise<T> outcome = Promise.promise();
        Executor completer = work.isDone() ? Runnable::run : loop::execute;
        work.whenComplete((result, failure) ->
                completer.execute(() -> outcome.complete(result, failure == null ? null : refusal(failure))));
        return outcome.future();
    }

    /** Turns any failure that is no Kafka error into KAFKA_STORAGE_ERROR, which clients retry. */
    static ApiException refusal(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        return cause instanceof ApiException known ? known : new KafkaStorageException(cause.toString(), cause);
    }
}

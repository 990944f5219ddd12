package dev.klamm.broker;

import io.vertx.core.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Lets the thread that starts or stops a broker wait for other threads. Never for use on an event loop. */
final class Blocking {
    private Blocking() {}

    /** Runs the task on a thread of its own. */
    static <T> CompletableFuture<T> inBackground(String threadName, Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, onNewThread(threadName));
    }

    static Executor onNewThread(String name) {
        return task -> new Thread(task, name).start();
    }

    static <T> T await(Future<T> work) {
        return await(work.toCompletionStage());
    }

    /** Rethrows an unchecked failure of the work without its {@link CompletionException} wrapper. */
    static <T> T await(CompletionStage<T> work) {
        try {
            return work.toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Whether the work completed, successfully or not, within the timeout. */
    static boolean endsWithin(long timeoutMs, CompletionStage<?> work) {
        var ended = new CountDownLatch(1);
        work.whenComplete((result, failure) -> ended.countDown());
        long deadlineMs = nowMs() + timeoutMs;
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return ended.await(deadlineMs - nowMs(), TimeUnit.MILLISECONDS);
                } catch (InterruptedException e) {
                    interrupted = true; // A stop that skipped its waits would close files that are still in use.
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** An interrupt does not shorten it. */
    static void sleep(long durationMs) {
        endsWithin(durationMs, new CompletableFuture<>());
    }

    static long nowMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}

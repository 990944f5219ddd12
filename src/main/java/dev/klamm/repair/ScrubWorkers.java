package dev.klamm.repair;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.klamm.config.Settings;
import dev.klamm.log.io.BackgroundThreads;
import dev.klamm.loop.Loop;
import dev.klamm.partition.throttle.ByteRateThrottle;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.ApiException;

/**
 * The threads that scrub and repair one log directory, and the waits that they make. A stop ends each wait with a
 * {@link CancellationException}. It interrupts no thread, since that would close the file that the thread is using.
 */
final class ScrubWorkers {
    private static final long CALL_TIMEOUT_MS = 30_000;
    /** How often a wait looks for a stop, or for a higher rate. */
    private static final long POLL_MS = 100;

    /** A repair waits neither for the background pass, which is slow on purpose, nor for a requested one. */
    final ExecutorService repairs = BackgroundThreads.stoppableThread("klamm-log-repair");

    final ExecutorService background = BackgroundThreads.stoppableThread("klamm-log-scrub");
    final ExecutorService requested = BackgroundThreads.stoppableThread("klamm-log-scrub-request");

    private final Loop loop;
    private final ByteRateThrottle maxRate;
    private final CountDownLatch stopped = new CountDownLatch(1);

    ScrubWorkers(RepairContext context) {
        this.loop = context.loop();
        this.maxRate =
                new ByteRateThrottle(() -> context.config().live().get(Settings.LOG_SCRUB_IO_MAX_BYTES_PER_SECOND));
    }

    /** Counts bytes that were read, and pauses to keep to the directory's rate. */
    void throttle(int bytes) {
        throttle(maxRate, bytes);
    }

    void throttle(ByteRateThrottle rate, int bytes) {
        rate.charge(bytes, nowMs());
        do {
            pause(Math.min(POLL_MS, rate.waitMs(nowMs())));
        } while (rate.waitMs(nowMs()) > 0);
    }

    void pause(long ms) {
        try {
            if (stopped.await(ms, MILLISECONDS)) {
                throw new CancellationException();
            }
        } catch (InterruptedException e) {
            throw new CancellationException();
        }
    }

    /** Runs the work on the loop, and returns its result. A failure that is no Kafka error is an IOException. */
    <T> T call(Supplier<Future<T>> work) throws IOException {
        return await(start(work), nowMs() + CALL_TIMEOUT_MS);
    }

    /** As {@link #call}, for work that has its own limits on time. */
    <T> T callPatiently(Supplier<Future<T>> work) throws IOException {
        return await(start(work), Long.MAX_VALUE);
    }

    /** As {@link #call}, for work that uses the caller's files. Not even a stop ends the wait. */
    <T> T callToEnd(Supplier<Future<T>> work) throws IOException {
        CompletableFuture<T> outcome = start(work);
        outcome.exceptionally(failure -> null).join();
        return await(outcome, Long.MAX_VALUE);
    }

    void stop() {
        stopped.countDown();
        List.of(repairs, background, requested).forEach(ExecutorService::shutdown);
    }

    /** Blocks. A thread on a hanging disk is left behind at the deadline. */
    void awaitStop(long deadlineMs) throws InterruptedException {
        for (ExecutorService threads : List.of(repairs, background, requested)) {
            var unused = threads.awaitTermination(deadlineMs - nowMs(), MILLISECONDS);
        }
    }

    static long nowMs() {
        return NANOSECONDS.toMillis(System.nanoTime());
    }

    private <T> CompletableFuture<T> start(Supplier<Future<T>> work) {
        pause(0);
        return loop.call(work).toCompletionStage().toCompletableFuture();
    }

    private <T> T await(CompletableFuture<T> outcome, long deadlineMs) throws IOException {
        while (nowMs() < deadlineMs) {
            try {
                return outcome.get(POLL_MS, MILLISECONDS);
            } catch (TimeoutException notYet) {
                pause(0);
            } catch (InterruptedException e) {
                throw new CancellationException();
            } catch (ExecutionException e) {
                if (e.getCause() instanceof ApiException refusal) {
                    throw refusal;
                }
                throw new IOException(String.valueOf(e.getCause()), e.getCause());
            }
        }
        throw new IOException("There was no response within " + CALL_TIMEOUT_MS + " ms.");
    }
}

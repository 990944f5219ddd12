package dev.klamm.log.cleaner;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.klamm.log.files.LogFiles;
import dev.klamm.log.io.IoStep;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One compaction of one log. The log's owner offers it, and may call it off at any time. A thread of the {@link LogCleaner}
 * claims it and runs it, in as many passes as its keys need.
 */
public final class Compaction {
    /** What a compaction gets from whoever runs it. */
    interface Runner {
        long wallClockMs();

        /** The most memory for one pass's keys. */
        long keyBytes();

        /** Counts bytes that were read or written, and returns how long to rest for them. */
        long pauseNanosAfter(int bytes);

        void onShrunk(long bytes);

        /** Runs at each step of a swap, so that a test can see what a crash there would leave. */
        default void afterStep() {}
    }

    private final LogFiles files;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private final CountDownLatch cancelled = new CountDownLatch(1);
    /** Completes with whether it failed. */
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    private volatile CompactionPlan offered;

    Compaction(LogFiles files, CompactionPlan plan) {
        this.files = files;
        this.offered = plan;
    }

    LogFiles files() {
        return files;
    }

    CompactionPlan plan() {
        return offered;
    }

    /** A run keeps the plan with which it began, so this does no harm if a thread has just claimed the compaction. */
    void replan(CompactionPlan newer) {
        offered = newer;
    }

    double urgency() {
        return offered.urgency();
    }

    boolean isOnOffer() {
        return !claimed.get();
    }

    boolean hasEnded() {
        return ended.isDone();
    }

    boolean hasFailed() {
        return ended.getNow(false);
    }

    /** Whoever gets true must call {@link #run}. */
    boolean claim() {
        return claimed.compareAndSet(false, true);
    }

    /** It does not block. */
    void cancel() {
        cancelled.countDown();
        if (claim()) {
            ended.complete(false);
        }
    }

    /** Blocks until the compaction touches no file any more. */
    void awaitEnd() {
        ended.join();
    }

    /**
     * Blocks. Returns false if it was called off, or only scanned. However it ends, the log is whole, or its directory is
     * offline.
     */
    boolean run(Runner runner) throws IOException {
        CompactionPlan plan = offered;
        boolean failed = true;
        try {
            if (plan.scanOnly()) {
                files.updateDeleteHorizon(
                        new DeleteHorizonScan(files, this, runner).lastHorizonMsBelow(plan.endOffset()));
                failed = false;
                return false;
            }
            files.directory().space().require(0, true);
            // No record may give way to one that a power cut could still take back.
            runOrFailDirectory(files::flush);
            runOrFailDirectory(files.directory()::checkpoint);
            do {
                new CompactionPass(files, plan, this, runner).run();
                runOrFailDirectory(files.directory()::checkpoint);
            } while (files.cleanedOffset() < plan.endOffset());
            failed = false;
            return true;
        } catch (CancellationException e) {
            failed = false;
            return false;
        } finally {
            ended.complete(failed);
        }
    }

    /** Keeps to the host's rate, and ends the compaction if it was called off. */
    void throttle(Runner runner, int bytes) {
        long restNanos = runner.pauseNanosAfter(bytes);
        try {
            if (restNanos > 0 ? cancelled.await(restNanos, NANOSECONDS) : cancelled.getCount() == 0) {
                throw new CancellationException();
            }
        } catch (InterruptedException e) {
            throw new CancellationException(); // With the flag set again, the next file call would close its file.
        }
    }

    /** For work on the log's own files. A fault in a copy, such as a full disk, costs only the compaction. */
    void runOrFailDirectory(IoStep step) throws IOException {
        if (cancelled.getCount() == 0) {
            throw new CancellationException();
        }
        files.directory().requireOnline();
        try {
            files.directory().work().watchStep(step);
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            files.directory().fail(e);
            throw e;
        }
    }
}

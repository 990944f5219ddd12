package dev.klamm.log.cleaner;

import static dev.klamm.record.BatchRewriter.NO_HORIZON;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.klamm.log.files.LogFiles;
import dev.klamm.log.io.IoStep;
import dev.klamm.log.segment.BatchCursor;
import dev.klamm.log.segment.DamagedSegmentException;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentReader;
import dev.klamm.record.BatchRewriter;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One compaction of one log. The log's owner offers it (makes it available to the cleaner), and may cancel it at any
 * time. A thread of the {@link LogCleaner} claims it and runs it, in as many passes as its keys need.
 */
public final class Compaction {
    /** The clock, the limits and the metrics of the thread that runs a compaction. */
    interface Runner {
        long wallClockMs();

        /** The most memory for one pass's keys. */
        long keyBytes();

        /** Counts bytes that were read or written, and returns how long to pause for them. */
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

    private volatile CompactionPlan latestPlan;

    Compaction(LogFiles files, CompactionPlan plan) {
        this.files = files;
        this.latestPlan = plan;
    }

    LogFiles files() {
        return files;
    }

    CompactionPlan plan() {
        return latestPlan;
    }

    /** A run keeps the plan with which it began, so this does no harm if a thread has just claimed the compaction. */
    void replan(CompactionPlan newer) {
        latestPlan = newer;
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

    /** The caller that gets true must call {@link #run}. */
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

    /** Blocks. False if it was cancelled or only scanned. Afterwards the log is valid or its directory is offline. */
    boolean run(Runner runner) throws IOException {
        CompactionPlan plan = latestPlan;
        boolean failed = true;
        try {
            if (plan.scanOnly()) {
                files.updateDeleteHorizon(scanHorizonMsBelow(plan.endOffset(), runner));
                failed = false;
                return false;
            }
            files.directory().space().require(0, true);
            // Flush first, so that no record is removed in favour of a newer one that a power failure could lose.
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
        } catch (DamagedSegmentException e) {
            files.damage().suspect(e.baseOffset());
            throw e;
        } finally {
            ended.complete(failed);
        }
    }

    /** Pauses to keep to the runner's rate, and throws if the compaction was cancelled. */
    void throttle(Runner runner, int bytes) {
        long pauseNanos = runner.pauseNanosAfter(bytes);
        try {
            if (pauseNanos > 0 ? cancelled.await(pauseNanos, NANOSECONDS) : cancelled.getCount() == 0) {
                throw new CancellationException();
            }
        } catch (InterruptedException e) {
            throw new CancellationException(); // Restoring the interrupt flag would close the next channel used.
        }
    }

    /** For steps on the log's live files. A failure in the copy, such as a full disk, only ends the compaction. */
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

    /**
     * When the tombstones and markers of a reopened log can all be removed, by the delete horizons in their batches, or
     * {@code Long.MAX_VALUE} if there are none. It changes no file, and only decides when the next compaction runs.
     */
    private long scanHorizonMsBelow(long endOffset, Runner runner) throws IOException {
        long compactedBelow = Math.min(endOffset, files.cleanedOffset());
        long latestHorizonMs = NO_HORIZON;
        for (Segment segment : files.segments()) {
            if (segment.baseOffset() < compactedBelow) {
                latestHorizonMs = Math.max(latestHorizonMs, lastHorizonMsIn(segment, runner));
            }
        }
        return latestHorizonMs == NO_HORIZON ? Long.MAX_VALUE : latestHorizonMs;
    }

    private long lastHorizonMsIn(Segment segment, Runner runner) throws IOException {
        long latestHorizonMs = NO_HORIZON;
        try (SegmentReader reader = new SegmentReader(segment)) {
            for (BatchCursor cursor = reader.cursor().scanning(); reader.hasBatch(); cursor.next()) {
                throttle(runner, Batches.sizeBytes(cursor.header()));
                long horizonMs = BatchRewriter.deleteHorizonMs(cursor.header());
                if (horizonMs > latestHorizonMs && hasMarkerOrTombstone(reader.checkedBatch())) {
                    latestHorizonMs = horizonMs;
                }
            }
        }
        return latestHorizonMs;
    }

    /** A batch keeps its horizon after its tombstones have gone. */
    private static boolean hasMarkerOrTombstone(ByteBuffer batch) throws IOException {
        if (Batches.isControl(batch)) {
            return true;
        }
        BitSet tombstones = new BitSet();
        BatchRewriter.forEachKey(batch, (index, offset, key, tombstone) -> tombstones.set(index, tombstone));
        return !tombstones.isEmpty();
    }
}

package dev.klamm.log;

import dev.klamm.log.cleaner.CompactionScheduler;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.io.IoTask;
import dev.klamm.log.segment.Segment;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.function.LongFunction;

/** What a repair needs from a log, on this broker or on another. It is used on the owner's thread. */
public final class LogIntegrity {
    private final LogFiles files;
    private final DiskTasks tasks;
    private final LogReads reads;
    private final CompactionScheduler compactions;
    private final LongFunction<Future<Void>> rollAt;

    LogIntegrity(
            LogFiles files,
            DiskTasks tasks,
            LogReads reads,
            CompactionScheduler compactions,
            LongFunction<Future<Void>> rollAt) {
        this.files = files;
        this.tasks = tasks;
        this.reads = reads;
        this.compactions = compactions;
        this.rollAt = rollAt;
    }

    public LogFiles files() {
        return files;
    }

    /**
     * Copies whole batches from the one that holds the offset, or else the next one, up to but excluding the one that
     * holds the limit. Each has been checked. The copy is empty only if there is no such batch.
     *
     * @param emptiesAborted whether aborted batches lose their records, as they do in a compaction. A log that has been
     *     compacted there may no longer know that their transaction was aborted.
     */
    public Future<ByteBuffer> copyIntact(long offset, long limitOffset, int maxBytes, boolean emptiesAborted) {
        return reads.copyIntact(offset, limitOffset, maxBytes, emptiesAborted);
    }

    /**
     * Exclusive. Afterwards a damaged segment takes no more batches. No compaction runs then, and none
     * begins while any segment is damaged.
     */
    public Future<Void> seal(Segment segment, long wallClockMs) {
        Runnable awaitCompaction = compactions.cancel();
        Future<Void> rolled = segment.equals(files.active()) && segment.endOffset() > segment.baseOffset()
                ? rollAt.apply(wallClockMs)
                : Future.succeededFuture();
        return rolled.compose(done -> tasks.perform(awaitCompaction::run));
    }

    /** Exclusive. Runs a step that changes the log's files. If it fails, their directory goes offline. */
    public <T> Future<T> change(IoTask<T> step) {
        return tasks.run(step);
    }
}

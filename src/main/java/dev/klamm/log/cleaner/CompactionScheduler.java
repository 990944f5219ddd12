package dev.klamm.log.cleaner;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.producer.ProducerStateManager;
import dev.klamm.loop.Interval;
import org.jspecify.annotations.Nullable;

/** Offers and cancels a log's compactions, one at a time, on the owner's thread. It touches no file. */
public final class CompactionScheduler {
    /** The delay after a failure. A damaged batch may have been repaired by then, and a full disk may have room. */
    private static final long RETRY_MS = 300_000;

    private final LogFiles files;
    private Interval sinceFailure = new Interval();
    private volatile @Nullable Compaction offered;

    public CompactionScheduler(LogFiles files) {
        this.files = files;
    }

    /** The last compaction that was offered, in whatever state. This is the only method that any thread may call. */
    public @Nullable Compaction last() {
        return offered;
    }

    public boolean isRunning() {
        Compaction last = offered;
        return last != null && !last.isOnOffer() && !last.hasEnded();
    }

    public void offerIfDue(TopicConfig config, long stableOffset, ProducerStateManager producers, long wallClockMs) {
        Compaction last = offered;
        if (last != null && last.isOnOffer() && last.plan().isOutdated(files.segments(), stableOffset, wallClockMs)) {
            // The log grew while the cleaner was idle or busy with others. The same pass should cover the new segments.
            CompactionPlan newer = CompactionPlan.ifDue(files, config, stableOffset, producers, wallClockMs);
            if (newer != null) {
                last.replan(newer);
            }
            return;
        }
        if (last != null && (!last.hasEnded() || (last.hasFailed() && !sinceFailure.elapsed(RETRY_MS, wallClockMs)))) {
            return;
        }
        if (last != null) {
            sinceFailure = new Interval();
        }
        CompactionPlan plan = CompactionPlan.ifDue(files, config, stableOffset, producers, wallClockMs);
        offered = plan == null ? null : new Compaction(files, plan);
    }

    /** Cancels any compaction. Returns a task that waits for its end, which a worker runs before changing segments. */
    public Runnable cancel() {
        Compaction last = offered;
        if (last == null) {
            return () -> {};
        }
        last.cancel();
        return last::awaitEnd;
    }
}

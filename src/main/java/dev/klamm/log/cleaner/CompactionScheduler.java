package dev.klamm.log.cleaner;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.producer.ProducerStateManager;
import dev.klamm.loop.Interval;
import org.jspecify.annotations.Nullable;

/** The owner's side of a log's compactions, of which there is one at a time. It touches no file. */
public final class CompactionScheduler {
    /** A damaged batch stays damaged, but a full disk may get room again. */
    private static final long RETRY_MS = 300_000;

    private final LogFiles files;
    private Interval sinceFailure = new Interval();
    private volatile @Nullable Compaction offered;

    public CompactionScheduler(LogFiles files) {
        this.files = files;
    }

    /** The last compaction that was offered, in whatever state. Unlike the rest, any thread may call this. */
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
            // The log grows while the cleaner rests or works on others. One pass should cover that too.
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

    /** Calls off any compaction. A worker runs the result, which waits for its end, before it rearranges segments. */
    public Runnable cancel() {
        Compaction last = offered;
        if (last == null) {
            return () -> {};
        }
        last.cancel();
        return last::awaitEnd;
    }
}

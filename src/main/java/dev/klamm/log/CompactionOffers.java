package dev.klamm.log;

import dev.klamm.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** The owner's side of a log's compactions, of which there is one at a time. It touches no file. */
final class CompactionOffers {
    /** A damaged batch stays damaged, but a full disk may get room again. */
    private static final long RETRY_MS = 300_000;

    private final LogFiles files;
    private Interval sinceFailure = new Interval();
    private volatile @Nullable Compaction offered;

    CompactionOffers(LogFiles files) {
        this.files = files;
    }

    /** The last compaction that was offered, in whatever state. Unlike the rest, any thread may call this. */
    @Nullable
    Compaction last() {
        return offered;
    }

    boolean isRunning() {
        Compaction last = offered;
        return last != null && !last.isOnOffer() && !last.hasEnded();
    }

    void offerIfDue(TopicConfig config, long stableOffset, Producers producers, long wallClockMs) {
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
    Runnable callOff() {
        Compaction last = offered;
        if (last == null) {
            return () -> {};
        }
        last.callOff();
        return last::awaitEnd;
    }
}

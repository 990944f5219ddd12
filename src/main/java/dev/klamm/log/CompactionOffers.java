package dev.klamm.log;

import dev.klamm.config.TopicConfig;

/** The owner's side of a log's compactions, of which there is one at a time. It touches no file. */
final class CompactionOffers {
    /** A damaged batch stays damaged, but a full disk may get room again. */
    private static final long RETRY_MS = 300_000;

    private final LogFiles files;
    private Interval sinceFailure = new Interval();

    CompactionOffers(LogFiles files) {
        this.files = files;
    }

    boolean isRunning() {
        Compaction last = files.compaction;
        return last != null && !last.isOnOffer() && !last.hasEnded();
    }

    void offerIfDue(TopicConfig config, long stableOffset, Producers producers, long wallClockMs) {
        Compaction last = files.compaction;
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
        files.compaction = plan == null ? null : new Compaction(files, plan);
    }

    /** Calls off any compaction. A worker runs the result, which waits for its end, before it rearranges segments. */
    Runnable callOff() {
        Compaction last = files.compaction;
        if (last == null) {
            return () -> {};
        }
        last.callOff();
        return last::awaitEnd;
    }
}

package dev.klamm.controller.operations;

import dev.klamm.ops.plan.ReassignmentPlan;
import dev.klamm.protocol.Plans;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Estimates how long a plan has left: from its throttle at first, and then from what it has copied. */
final class PlanPace {
    /** A rate measured over less time than this is mostly the throttle's first burst. */
    private static final long MIN_WINDOW_MS = 5000;

    private record Sample(long atMs, Plans.Progress progress) {}

    private @Nullable Sample first;

    void reset() {
        first = null;
    }

    /** A move that is taken back takes its bytes along, so the measurement then begins anew. */
    void observe(long nowMs, Plans.Progress progress) {
        if (first == null || first.progress().movesDiverted() != progress.movesDiverted()) {
            first = new Sample(nowMs, progress);
        }
    }

    /** -1 if it cannot be told. */
    long remainingMs(long nowMs, PlanMoves moves, Plans.Progress progress, long bytesPerSecond) {
        long left = progress.bytes() - progress.bytesCopied() - PlanMoves.bytesOf(moves.diverted());
        if (left <= 0) {
            return 0;
        }
        if (first != null && nowMs - first.atMs() >= MIN_WINDOW_MS) {
            long copied = progress.bytesCopied() - first.progress().bytesCopied();
            return copied > 0 ? (long) ((double) (nowMs - first.atMs()) * left / copied) : -1;
        }
        List<ReassignmentPlan.Move> unfinished = moves.unfinished();
        OptionalLong wholeMs = ReassignmentPlan.estimateMs(unfinished, Math.max(0, bytesPerSecond));
        return wholeMs.isEmpty() ? -1 : (long) ((double) wholeMs.getAsLong() * left / PlanMoves.bytesOf(unfinished));
    }
}

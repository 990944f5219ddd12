package dev.klamm.dashboard.plans;

import dev.klamm.http.HttpError;
import dev.klamm.ops.PartitionName;
import dev.klamm.ops.plan.PlanProgress;
import dev.klamm.ops.plan.PlanRun;
import dev.klamm.ops.plan.ReassignmentPlan;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Tracks the {@link PlanRun} that this broker started or took over. Its methods block, on the klamm-plans thread. */
final class PlanRunner {
    /** UNATTENDED means that reassignments are in progress, but this broker tracks no run for them. */
    enum State {
        NONE,
        UNATTENDED,
        RUNNING,
        DONE,
        CANCELLED
    }

    record Status(
            State state,
            @Nullable Long startedMs,
            int moves,
            int movesDone,
            long bytes,
            long bytesCopied,
            double fraction,
            @Nullable Double remainingSeconds,
            @Nullable Long bytesPerSecond,
            List<PartitionName> diverted,
            @Nullable String warning) {}

    private static final PlanProgress NO_PROGRESS =
            new PlanProgress(0, 0, 0, 0, OptionalLong.empty(), false, List.of());

    private final PeerClusterAdmin cluster;
    private @Nullable PlanRun run;
    private State state = State.NONE;
    private @Nullable Long startedMs;
    private @Nullable Long bytesPerSecond;
    private PlanProgress progress = NO_PROGRESS;
    private @Nullable String warning;

    PlanRunner(PeerClusterAdmin cluster) {
        this.cluster = cluster;
    }

    Status start(ReassignmentPlan plan, long rate) {
        poll();
        if (run != null) {
            throw HttpError.Kind.CONFLICT.because("Another plan is running.", "Wait for it to end, or cancel it.");
        }
        track(PlanRun.start(cluster, plan, rate), rate);
        return status();
    }

    /** Sets the throttle rate, if one is given. With no run of its own, it first takes over the moves under way. */
    void change(@Nullable Long rate) {
        if (run == null) {
            PlanRun resumed = PlanRun.resume(cluster);
            track(rate == null ? resumed : resumed.throttled(rate), rate);
        } else if (rate != null) {
            run = run.throttled(rate);
            bytesPerSecond = rate;
        }
    }

    void cancelAll() {
        PlanRun.resume(cluster).cancel();
        if (run != null) {
            run = null;
            state = State.CANCELLED;
        }
    }

    void cancel(List<TopicPartition> partitions) {
        cluster.cancel(partitions);
        PlanRun rest = PlanRun.resume(cluster);
        if (rest.moves().isEmpty()) {
            rest.cancel(); // With no moves, this only removes the throttle.
        }
    }

    /** Returns whether the run goes on. A failure becomes the status's warning, and the next poll tries again. */
    boolean poll() {
        if (run != null) {
            try {
                progress = run.poll(TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
                warning = null;
            } catch (HttpError httpError) {
                warning = httpError.getMessage();
            }
            if (progress.ended()) {
                run = null;
                state = State.DONE;
            }
        }
        return run != null;
    }

    Status status() {
        if (run == null && cluster.isMoving()) {
            List<ReassignmentPlan.Move> moves = PlanRun.movesUnderWay(cluster.layout());
            long bytes =
                    moves.stream().mapToLong(ReassignmentPlan.Move::bytesToCopy).sum();
            return new Status(State.UNATTENDED, null, moves.size(), 0, bytes, 0, 0, null, null, List.of(), null);
        }
        return new Status(
                state,
                startedMs,
                progress.moves(),
                progress.movesDone(),
                progress.bytes(),
                progress.bytesCopied(),
                state == State.DONE || progress.moves() > 0 ? progress.fraction() : 0,
                run == null ? null : seconds(progress.remainingMs()),
                bytesPerSecond,
                progress.diverted().stream().map(PartitionName::of).toList(),
                warning);
    }

    static @Nullable Double seconds(OptionalLong ms) {
        return ms.isEmpty() ? null : (double) ms.getAsLong() / 1000;
    }

    private void track(PlanRun started, @Nullable Long rate) {
        run = started;
        state = State.RUNNING;
        startedMs = System.currentTimeMillis();
        bytesPerSecond = rate;
        progress = NO_PROGRESS;
        poll();
    }
}

package dev.klamm.dashboard.plans;

import dev.klamm.ops.PartitionName;
import dev.klamm.ops.plan.ReassignmentPlan;
import dev.klamm.protocol.Plans;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The latest plan as the HTTP API shows it. */
record RunStatus(
        Plans.State state,
        @Nullable Long startedMs,
        int moves,
        int movesDone,
        int movesDiverted,
        long bytes,
        long bytesCopied,
        double fraction,
        @Nullable Double remainingSeconds,
        @Nullable Long bytesPerSecond,
        List<PartitionName> diverted,
        @Nullable String warning) {
    static RunStatus of(Plans.Response plan) {
        Plans.Status status = plan.status();
        Plans.Progress progress = plan.progress();
        boolean none = status.id().equals(Uuid.ZERO_UUID);
        return new RunStatus(
                status.state(),
                none ? null : status.startedMs(),
                progress.moves(),
                progress.movesDone(),
                progress.movesDiverted(),
                progress.bytes(),
                progress.bytesCopied(),
                none ? 0 : progress.fraction(),
                status.remainingMs() < 0 ? null : status.remainingMs() / 1000.0,
                status.bytesPerSecond() == Plans.NO_RATE ? null : status.bytesPerSecond(),
                progress.diverted().stream()
                        .map(partition -> PartitionName.of(partition.id()))
                        .toList(),
                status.warning());
    }

    static RunStatus unattended(List<ReassignmentPlan.Move> moves) {
        long bytes =
                moves.stream().mapToLong(ReassignmentPlan.Move::bytesToCopy).sum();
        return new RunStatus(
                Plans.State.UNATTENDED, null, moves.size(), 0, 0, bytes, 0, 0, null, null, List.of(), null);
    }
}

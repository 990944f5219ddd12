package dev.klamm.ops.plan;

import java.util.List;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;

/**
 * The progress of a {@link PlanRun}.
 *
 * @param remainingMs empty while it cannot be estimated
 * @param ended whether the moves are over, the leaders elected and the throttle removed
 * @param diverted the partitions whose moves did not end as planned: cancelled, overridden or deleted
 */
public record PlanProgress(
        int movesDone,
        int moves,
        long bytesCopied,
        long bytes,
        OptionalLong remainingMs,
        boolean ended,
        List<TopicPartition> diverted) {

    /** From 0 to 1. */
    public double fraction() {
        if (bytes > 0) {
            return (double) bytesCopied / bytes;
        }
        return moves == 0 ? 1 : (double) movesDone / moves;
    }
}

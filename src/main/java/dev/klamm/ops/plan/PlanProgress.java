package dev.klamm.ops.plan;

import java.util.List;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;

/**
 * How far a run has come.
 *
 * @param remainingMs empty while there is nothing to tell it from
 * @param ended whether the moves are over, the leaders elected and the throttle removed
 * @param diverted the partitions whose moves ended elsewhere than planned: cancelled, overruled or deleted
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

package dev.klamm.controller.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.ops.plan.ReassignmentPlan.Move;
import dev.klamm.protocol.Plans;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PlanPaceTest {
    @Test
    void theEstimateComesFromTheThrottleAndThenFromWhatWasCopied() {
        var move = new Move(new TopicPartition("a", 0), List.of(0), List.of(1), 100);
        var moves = new PlanMoves(List.of(), List.of(move), List.of(), List.of());
        var pace = new PlanPace();
        pace.observe(0, copied(0));

        assertThat(pace.remainingMs(0, moves, copied(0), 10)).isEqualTo(10_000);
        assertThat(pace.remainingMs(20_000, moves, copied(0), 10)).isEqualTo(-1);
        assertThat(pace.remainingMs(20_000, moves, copied(25), 10)).isEqualTo(60_000);
        assertThat(copied(25).fraction()).isEqualTo(0.25);
        assertThat(copied(100).fraction()).as("before the move has ended").isLessThan(1);
    }

    private static Plans.Progress copied(long bytes) {
        return new Plans.Progress(1, 0, 0, 100, bytes, List.of());
    }
}

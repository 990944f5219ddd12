package dev.klamm.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.ops.plan.ReassignmentPlan.Move;
import dev.klamm.zookeeper.znode.PlanPartZnode;
import dev.klamm.zookeeper.znode.PlanThrottleZnode;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ThrottleRulesTest {
    private static final String LEADERS = "leader.replication.throttled.replicas";
    private static final String FOLLOWERS = "follower.replication.throttled.replicas";
    private static final String RATE = "leader.replication.throttled.rate";

    @Test
    void onlyWhatIsCopiedIsThrottled() {
        List<Move> moves = List.of(move(0), new Move(new TopicPartition("b", 0), List.of(7, 8), List.of(8, 7), 1));

        assertThat(ThrottleRules.ofTopics(moves)).isEqualTo(Map.of("a", Map.of(LEADERS, "0:0,0:1", FOLLOWERS, "0:2")));
        assertThat(ThrottleRules.ofBrokers(moves, 5)).containsOnlyKeys("0", "1", "2");
    }

    @Test
    void whatAnOperatorChangesDuringAPlanStays() {
        PlanThrottleZnode change = ThrottleRules.impose(
                Map.of(RATE, "7", LEADERS, "0:0"), Map.of(RATE, "100", LEADERS, "0:0,0:1", FOLLOWERS, "0:2"));

        assertThat(ThrottleRules.restore(Map.of(RATE, "9", LEADERS, "0:0,0:1,5:5", FOLLOWERS, "*"), change))
                .isEqualTo(Map.of(RATE, "9", LEADERS, "0:0,5:5", FOLLOWERS, "*"));
        assertThat(ThrottleRules.restore(Map.of(), change)).isEmpty();
    }

    @Test
    void aPlanOfSeventyFiveThousandReplicasFitsItsZnodesAndDescribeConfigs() {
        List<Move> moves = IntStream.range(0, 25_000)
                .mapToObj(i -> new Move(
                        new TopicPartition("t".repeat(249), i),
                        List.of(1001, 1002, 1003),
                        List.of(1004, 1005, 1006),
                        1L << 40))
                .toList();
        List<PlanPartZnode> parts = PlanPartZnode.split(
                moves, false, moves.stream().map(Move::partition).toList());
        PlanThrottleZnode change = ThrottleRules.impose(
                Map.of(LEADERS, "3:3"), ThrottleRules.ofTopics(moves).get("t".repeat(249)));

        assertThat(parts).allSatisfy(part -> assertThat(part.toBytes().length).isLessThan(400_000));
        assertThat(parts.stream().flatMap(part -> part.moves().stream()).toList())
                .isEqualTo(moves);
        assertThat(PlanPartZnode.parse(parts.get(1).toBytes())).isEqualTo(parts.get(1));
        assertThat(change.set()).isEqualTo(Map.of(LEADERS, "*", FOLLOWERS, "*"));
        assertThat(ThrottleRules.restore(change.set(), change)).isEqualTo(Map.of(LEADERS, "3:3"));
    }

    private static Move move(int partition) {
        return new Move(new TopicPartition("a", partition), List.of(0, 1), List.of(2, 1), 1);
    }
}

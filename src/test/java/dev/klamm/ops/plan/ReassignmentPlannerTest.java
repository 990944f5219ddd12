package dev.klamm.ops.plan;

import static dev.klamm.ops.plan.ClusterLayouts.MIB;
import static dev.klamm.ops.plan.ClusterLayouts.after;
import static dev.klamm.ops.plan.ClusterLayouts.brokers;
import static dev.klamm.ops.plan.ClusterLayouts.partition;
import static dev.klamm.ops.plan.ClusterLayouts.scattered;
import static dev.klamm.ops.plan.ReassignmentPlanner.Racks.KEEP_APART;
import static dev.klamm.ops.plan.ReassignmentPlanner.Racks.MAY_SHARE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ReassignmentPlannerTest {
    private static final TopicPartition A0 = new TopicPartition("a", 0);

    @Test
    void rebalanceEvensReplicasAndLeadersWithTheFewestCopies() {
        forSeeds(random -> {
            int count = 3 + random.nextInt(8);
            int factor = 1 + random.nextInt(3);
            var layout = new ClusterLayout(
                    brokers(count, 0),
                    scattered(random, random.nextInt(120), factor, 3 + random.nextInt(count - 2), 0));

            ReassignmentPlan plan = ReassignmentPlanner.rebalance(layout);

            assertThat(gap(after(layout, plan), ReassignmentPlan.Load::replicas))
                    .isLessThanOrEqualTo(1);
            assertThat(gap(after(layout, plan), ReassignmentPlan.Load::leaders)).isLessThanOrEqualTo(1);
            assertThat(plan.replicasToCopy()).isEqualTo(surplus(layout));
        });
    }

    @Test
    void rebalanceSeparatesRacksAndLeavesNothingForASecondOne() {
        forSeeds(random -> {
            int count = 3 + random.nextInt(8);
            int racks = 1 + random.nextInt(Math.min(4, count));
            int factor = 1 + random.nextInt(3);
            var layout = new ClusterLayout(
                    brokers(count, racks), scattered(random, random.nextInt(120), factor, count, 900));

            ClusterLayout result = after(layout, ReassignmentPlanner.rebalance(layout));

            for (ClusterLayout.Partition partition : result.partitions()) {
                assertThat(partition.replicas()).hasSize(factor).doesNotHaveDuplicates();
                assertThat(racksUsed(partition, racks)).isEqualTo(Math.min(factor, racks));
            }
            assertThat(ReassignmentPlanner.rebalance(result).moves()).isEmpty();
        });
    }

    @Test
    void rebalanceEvensBytesToATenthOfTheMean() {
        forSeeds(random -> {
            var layout = new ClusterLayout(brokers(6, 3), scattered(random, 150, 2, 4, 900));

            ClusterLayout result = after(layout, ReassignmentPlanner.rebalance(layout));

            long mean =
                    result.partitions().stream().mapToLong(p -> 2 * p.bytes()).sum() / 6;
            assertThat(gap(result, ReassignmentPlan.Load::bytes)).isLessThanOrEqualTo(mean / 10);
            assertThat(gap(result, ReassignmentPlan.Load::replicas)).isLessThanOrEqualTo(1);
        });
    }

    @Test
    void equalCountsOfUnequalPartitionsTakeOneSwap() {
        var layout = new ClusterLayout(
                brokers(2, 0),
                List.of(
                        partition("big", 0, 500 * MIB, 0),
                        partition("big", 1, 500 * MIB, 0),
                        partition("small", 0, MIB, 1),
                        partition("small", 1, MIB, 1)));

        ReassignmentPlan plan = ReassignmentPlanner.rebalance(layout);

        assertThat(plan.bytesToCopy()).isEqualTo(501 * MIB);
        assertThat(plan.brokers())
                .extracting(ReassignmentPlan.BrokerChange::after)
                .containsOnly(new ReassignmentPlan.Load(2, 2, 501 * MIB));
    }

    @Test
    void aNewBrokerGetsItsShareOfEveryTopic() {
        var layout = new ClusterLayout(brokers(4, 0), scattered(new Random(1), 7 * 12, 3, 3, 0));

        List<ReassignmentPlan.Move> moves =
                ReassignmentPlanner.rebalance(layout).moves();

        for (int topic = 0; topic < 7; topic++) {
            String name = "t" + topic;
            assertThat(moves)
                    .filteredOn(move -> move.partition().topic().equals(name)
                            && move.added().contains(3))
                    .hasSizeBetween(8, 10);
        }
    }

    @Test
    void rebalanceElectsPreferredLeadersThatAreInSync() {
        var usurped = new ClusterLayout.Partition(A0, List.of(0, 1), 1, List.of(0, 1), List.of(), Map.of());

        ReassignmentPlan plan = ReassignmentPlanner.rebalance(
                new ClusterLayout(brokers(2, 0), List.of(usurped, partition("a", 1, 0, 1, 0))));

        assertThat(plan.moves()).isEmpty();
        assertThat(plan.elections()).containsExactly(A0);
    }

    @Test
    void theOrderOfALayoutDoesNotChangeItsPlan() {
        var random = new Random(2);
        List<ClusterLayout.Partition> partitions = scattered(random, 200, 2, 4, 900);
        List<ClusterLayout.Partition> shuffled = new ArrayList<>(partitions);
        Collections.shuffle(shuffled, random);

        assertThat(ReassignmentPlanner.rebalance(new ClusterLayout(brokers(6, 2), shuffled)))
                .isEqualTo(ReassignmentPlanner.rebalance(new ClusterLayout(brokers(6, 2), partitions)));
    }

    @Test
    void drainCopiesOnlyTheBrokersOwnReplicasAndKeepsRacksApart() {
        forSeeds(random -> {
            var start = new ClusterLayout(brokers(6, 3), scattered(random, 60, 1 + random.nextInt(3), 6, 900));
            ClusterLayout layout = after(start, ReassignmentPlanner.rebalance(start));
            int leaving = random.nextInt(6);

            ReassignmentPlan plan = ReassignmentPlanner.drain(layout, Set.of(leaving), KEEP_APART);

            assertThat(plan.replicasToCopy())
                    .isEqualTo(loads(layout).get(leaving).replicas());
            for (ClusterLayout.Partition partition : after(layout, plan).partitions()) {
                assertThat(partition.replicas()).doesNotContain(leaving);
                assertThat(racksUsed(partition, 3))
                        .isEqualTo(partition.replicas().size());
            }
        });
    }

    @Test
    void drainLeavesTheOthersEven() {
        forSeeds(random -> {
            var start = new ClusterLayout(brokers(6, 0), scattered(random, 120, 2, 6, 0));
            ClusterLayout layout = after(start, ReassignmentPlanner.rebalance(start));

            ReassignmentPlan plan = ReassignmentPlanner.drain(layout, Set.of(5), KEEP_APART);

            assertThat(plan.brokers().subList(0, 5))
                    .allMatch(broker -> broker.after().replicas() == 48);
        });
    }

    @Test
    void aBrokerThatIsDownCanBeDrained() {
        var layout = new ClusterLayout(brokers(2, 0), List.of(partition("a", 0, 0, 0, 7)));

        assertThat(ReassignmentPlanner.drain(layout, Set.of(7), KEEP_APART).moves())
                .containsExactly(new ReassignmentPlan.Move(A0, List.of(0, 7), List.of(0, 1), 0));
    }

    @Test
    void setReplicasOnlyAddsOrOnlyRemovesAndKeepsTheLeader() {
        forSeeds(random -> {
            int factor = 1 + random.nextInt(3);
            int wanted = 1 + random.nextInt(3);
            var start = new ClusterLayout(brokers(6, 3), scattered(random, 70, factor, 6, 900));
            ClusterLayout layout = after(start, ReassignmentPlanner.rebalance(start));

            ReassignmentPlan plan = ReassignmentPlanner.setReplicas(layout, "t0", wanted, KEEP_APART);

            assertThat(plan.replicasToCopy()).isEqualTo(10 * Math.max(0, wanted - factor));
            assertThat(plan.moves())
                    .allMatch(move -> move.to().contains(move.from().get(0)));
            for (ClusterLayout.Partition partition : after(layout, plan).partitions()) {
                int expected = partition.id().topic().equals("t0") ? wanted : factor;
                assertThat(partition.replicas()).hasSize(expected);
                assertThat(racksUsed(partition, 3)).isEqualTo(expected);
            }
        });
    }

    @Test
    void plansTenThousandPartitions() {
        for (int count : new int[] {6, 99}) {
            var layout = new ClusterLayout(brokers(count, 3), scattered(new Random(3), 10_000, 3, count / 2, 900));

            ClusterLayout result = after(layout, ReassignmentPlanner.rebalance(layout));

            assertThat(gap(result, ReassignmentPlan.Load::replicas)).isLessThanOrEqualTo(1);
            assertThat(gap(result, ReassignmentPlan.Load::leaders)).isLessThanOrEqualTo(1);
        }
    }

    @Test
    void badPlansAreRefusedWithTheirCause() {
        var layout = new ClusterLayout(brokers(3, 2), List.of(partition("a", 0, 0, 0, 1)));
        refused(
                () -> ReassignmentPlanner.drain(layout, Set.of(9), MAY_SHARE),
                "no broker 9. The brokers are [0, 1, 2]");
        refused(() -> ReassignmentPlanner.drain(layout, Set.of(1, 2), MAY_SHARE), "too few brokers");
        refused(() -> ReassignmentPlanner.drain(layout, Set.of(0, 1, 2), MAY_SHARE), "No broker would be left");
        refused(() -> ReassignmentPlanner.drain(layout, Set.of(1), KEEP_APART), "too few racks");
        refused(() -> ReassignmentPlanner.setReplicas(layout, "a", 3, KEEP_APART), "too few racks");
        refused(() -> ReassignmentPlanner.setReplicas(layout, "a", 4, MAY_SHARE), "can have 1 to 3");
        refused(() -> ReassignmentPlanner.setReplicas(layout, "a", 0, MAY_SHARE), "can have 1 to 3");
        refused(() -> ReassignmentPlanner.setReplicas(layout, "b", 1, MAY_SHARE), "no topic b");
        refused(() -> ReassignmentPlanner.assign(layout, Map.of(A0, List.of(1, 1)), MAY_SHARE), "each once");
        refused(() -> ReassignmentPlanner.assign(layout, Map.of(A0, List.of(1, 9)), MAY_SHARE), "no broker 9");
        refused(
                () -> ReassignmentPlanner.assign(layout, Map.of(new TopicPartition("a", 1), List.of(1)), MAY_SHARE),
                "a-1");
        assertThat(ReassignmentPlanner.setReplicas(layout, "a", 3, MAY_SHARE).replicasToCopy())
                .isOne();
    }

    @Test
    void movesThatCouldNotEndAreRefused() {
        var degraded = new ClusterLayout(brokers(3, 0), List.of(partition("a", 0, 0, 0, 7)));
        refused(() -> ReassignmentPlanner.rebalance(degraded), "Broker 7 holds replicas and is down");
        refused(() -> ReassignmentPlanner.drain(degraded, Set.of(0), KEEP_APART), "would wait for broker 7");

        var offline = new ClusterLayout.Partition(A0, List.of(7), -1, List.of(7), List.of(), Map.of());
        refused(
                () -> ReassignmentPlanner.drain(
                        new ClusterLayout(brokers(3, 0), List.of(offline)), Set.of(7), KEEP_APART),
                "no leader");

        var moving = new ClusterLayout.Partition(A0, List.of(1, 0), 0, List.of(0), List.of(1), Map.of());
        refused(
                () -> ReassignmentPlanner.rebalance(new ClusterLayout(brokers(3, 0), List.of(moving))),
                "being moved already");
    }

    private static void refused(ThrowingCallable planning, String cause) {
        assertThatThrownBy(planning).isInstanceOf(BadPlanException.class).hasMessageContaining(cause);
    }

    private static void forSeeds(Consumer<Random> property) {
        for (int seed = 0; seed < 100; seed++) {
            try {
                property.accept(new Random(seed));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With seed " + seed + ": " + e.getMessage(), e);
            }
        }
    }

    private static long racksUsed(ClusterLayout.Partition partition, int racks) {
        return partition.replicas().stream().map(id -> id % racks).distinct().count();
    }

    /** Recounted here, so that the test does not rely on the planner's own counts. */
    private static List<ReassignmentPlan.Load> loads(ClusterLayout layout) {
        List<ReassignmentPlan.Load> loads =
                new ArrayList<>(Collections.nCopies(layout.brokers().size(), new ReassignmentPlan.Load(0, 0, 0)));
        for (ClusterLayout.Partition partition : layout.partitions()) {
            for (int id : partition.replicas()) {
                ReassignmentPlan.Load old = loads.get(id);
                int leads = partition.leader() == id ? 1 : 0;
                loads.set(
                        id,
                        new ReassignmentPlan.Load(
                                old.replicas() + 1, old.leaders() + leads, old.bytes() + partition.bytes()));
            }
        }
        return loads;
    }

    @Test
    void noPlanGivesACordonedBrokerAReplica() {
        var layout = new ClusterLayout(brokers(5, 0), scattered(new Random(1), 70, 2, 3, 900), Set.of(2, 4));

        for (ReassignmentPlan plan : List.of(
                ReassignmentPlanner.rebalance(layout),
                ReassignmentPlanner.drain(layout, Set.of(0), KEEP_APART),
                ReassignmentPlanner.setReplicas(layout, "t0", 3, KEEP_APART))) {
            assertThat(plan.moves())
                    .flatMap(ReassignmentPlan.Move::added)
                    .contains(3)
                    .doesNotContain(2, 4);
        }
        assertThat(ReassignmentPlanner.drain(layout, Set.of(0, 4), KEEP_APART).cordon())
                .containsExactly(0);
        assertThatThrownBy(() -> ReassignmentPlanner.setReplicas(layout, "t0", 5, KEEP_APART))
                .hasMessageContaining("[2, 4] are cordoned");
        assertThatThrownBy(() ->
                        ReassignmentPlanner.assign(layout, Map.of(new TopicPartition("t0", 0), List.of(4)), KEEP_APART))
                .hasMessageContaining("broker 4, which is cordoned");
    }

    private static long gap(ClusterLayout layout, ToLongFunction<ReassignmentPlan.Load> measure) {
        LongSummaryStatistics all = loads(layout).stream().mapToLong(measure).summaryStatistics();
        return all.getMax() - all.getMin();
    }

    /** The minimum for an even layout: the fullest brokers keep the larger shares, and give up the rest. */
    private static int surplus(ClusterLayout layout) {
        int[] counts = loads(layout).stream()
                .mapToInt(ReassignmentPlan.Load::replicas)
                .sorted()
                .toArray();
        int total = Arrays.stream(counts).sum();
        int surplus = 0;
        for (int i = 0; i < counts.length; i++) {
            surplus += Math.max(0, counts[i] - (total + i) / counts.length);
        }
        return surplus;
    }
}

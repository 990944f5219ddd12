package dev.klamm.admin.plan;

import static dev.klamm.admin.plan.Layouts.MIB;
import static dev.klamm.admin.plan.Layouts.after;
import static dev.klamm.admin.plan.Layouts.brokers;
import static dev.klamm.admin.plan.Layouts.partition;
import static dev.klamm.admin.plan.Layouts.scattered;
import static dev.klamm.admin.plan.Planner.Racks.KEEP_APART;
import static dev.klamm.admin.plan.Planner.Racks.MAY_SHARE;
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

class PlannerTest {
    private static final TopicPartition A0 = new TopicPartition("a", 0);

    @Test
    void rebalanceEvensReplicasAndLeadersWithTheFewestCopies() {
        forSeeds(random -> {
            int count = 3 + random.nextInt(8);
            int factor = 1 + random.nextInt(3);
            var layout = new Layout(
                    brokers(count, 0),
                    scattered(random, random.nextInt(120), factor, 3 + random.nextInt(count - 2), 0));

            Plan plan = Planner.rebalance(layout);

            assertThat(gap(after(layout, plan), Plan.Load::replicas)).isLessThanOrEqualTo(1);
            assertThat(gap(after(layout, plan), Plan.Load::leaders)).isLessThanOrEqualTo(1);
            assertThat(plan.replicasToCopy()).isEqualTo(surplus(layout));
        });
    }

    @Test
    void rebalanceSeparatesRacksAndLeavesNothingForASecondOne() {
        forSeeds(random -> {
            int count = 3 + random.nextInt(8);
            int racks = 1 + random.nextInt(Math.min(4, count));
            int factor = 1 + random.nextInt(3);
            var layout = new Layout(brokers(count, racks), scattered(random, random.nextInt(120), factor, count, 900));

            Layout result = after(layout, Planner.rebalance(layout));

            for (Layout.Partition partition : result.partitions()) {
                assertThat(partition.replicas()).hasSize(factor).doesNotHaveDuplicates();
                assertThat(racksUsed(partition, racks)).isEqualTo(Math.min(factor, racks));
            }
            assertThat(Planner.rebalance(result).moves()).isEmpty();
        });
    }

    @Test
    void rebalanceEvensBytesToATenthOfTheMean() {
        forSeeds(random -> {
            var layout = new Layout(brokers(6, 3), scattered(random, 150, 2, 4, 900));

            Layout result = after(layout, Planner.rebalance(layout));

            long mean =
                    result.partitions().stream().mapToLong(p -> 2 * p.bytes()).sum() / 6;
            assertThat(gap(result, Plan.Load::bytes)).isLessThanOrEqualTo(mean / 10);
            assertThat(gap(result, Plan.Load::replicas)).isLessThanOrEqualTo(1);
        });
    }

    @Test
    void equalCountsOfUnequalPartitionsTakeOneTrade() {
        var layout = new Layout(
                brokers(2, 0),
                List.of(
                        partition("big", 0, 500 * MIB, 0),
                        partition("big", 1, 500 * MIB, 0),
                        partition("small", 0, MIB, 1),
                        partition("small", 1, MIB, 1)));

        Plan plan = Planner.rebalance(layout);

        assertThat(plan.bytesToCopy()).isEqualTo(501 * MIB);
        assertThat(plan.brokers()).extracting(Plan.BrokerChange::after).containsOnly(new Plan.Load(2, 2, 501 * MIB));
    }

    @Test
    void aNewBrokerGetsItsShareOfEveryTopic() {
        var layout = new Layout(brokers(4, 0), scattered(new Random(1), 7 * 12, 3, 3, 0));

        List<Plan.Move> moves = Planner.rebalance(layout).moves();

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
        var usurped = new Layout.Partition(A0, List.of(0, 1), 1, List.of(0, 1), List.of(), Map.of());

        Plan plan = Planner.rebalance(new Layout(brokers(2, 0), List.of(usurped, partition("a", 1, 0, 1, 0))));

        assertThat(plan.moves()).isEmpty();
        assertThat(plan.elections()).containsExactly(A0);
    }

    @Test
    void theOrderOfALayoutDoesNotChangeItsPlan() {
        var random = new Random(2);
        List<Layout.Partition> partitions = scattered(random, 200, 2, 4, 900);
        List<Layout.Partition> shuffled = new ArrayList<>(partitions);
        Collections.shuffle(shuffled, random);

        assertThat(Planner.rebalance(new Layout(brokers(6, 2), shuffled)))
                .isEqualTo(Planner.rebalance(new Layout(brokers(6, 2), partitions)));
    }

    @Test
    void drainCopiesOnlyTheBrokersOwnReplicasAndKeepsRacksApart() {
        forSeeds(random -> {
            var start = new Layout(brokers(6, 3), scattered(random, 60, 1 + random.nextInt(3), 6, 900));
            Layout layout = after(start, Planner.rebalance(start));
            int leaving = random.nextInt(6);

            Plan plan = Planner.drain(layout, Set.of(leaving), KEEP_APART);

            assertThat(plan.replicasToCopy())
                    .isEqualTo(loads(layout).get(leaving).replicas());
            for (Layout.Partition partition : after(layout, plan).partitions()) {
                assertThat(partition.replicas()).doesNotContain(leaving);
                assertThat(racksUsed(partition, 3))
                        .isEqualTo(partition.replicas().size());
            }
        });
    }

    @Test
    void drainLeavesTheOthersEven() {
        forSeeds(random -> {
            var start = new Layout(brokers(6, 0), scattered(random, 120, 2, 6, 0));
            Layout layout = after(start, Planner.rebalance(start));

            Plan plan = Planner.drain(layout, Set.of(5), KEEP_APART);

            assertThat(plan.brokers().subList(0, 5))
                    .allMatch(broker -> broker.after().replicas() == 48);
        });
    }

    @Test
    void aBrokerThatIsDownCanBeDrained() {
        var layout = new Layout(brokers(2, 0), List.of(partition("a", 0, 0, 0, 7)));

        assertThat(Planner.drain(layout, Set.of(7), KEEP_APART).moves())
                .containsExactly(new Plan.Move(A0, List.of(0, 7), List.of(0, 1), 0));
    }

    @Test
    void setReplicasOnlyAddsOrOnlyRemovesAndKeepsTheLeader() {
        forSeeds(random -> {
            int factor = 1 + random.nextInt(3);
            int wanted = 1 + random.nextInt(3);
            var start = new Layout(brokers(6, 3), scattered(random, 70, factor, 6, 900));
            Layout layout = after(start, Planner.rebalance(start));

            Plan plan = Planner.setReplicas(layout, "t0", wanted, KEEP_APART);

            assertThat(plan.replicasToCopy()).isEqualTo(10 * Math.max(0, wanted - factor));
            assertThat(plan.moves())
                    .allMatch(move -> move.to().contains(move.from().get(0)));
            for (Layout.Partition partition : after(layout, plan).partitions()) {
                int expected = partition.id().topic().equals("t0") ? wanted : factor;
                assertThat(partition.replicas()).hasSize(expected);
                assertThat(racksUsed(partition, 3)).isEqualTo(expected);
            }
        });
    }

    @Test
    void plansTenThousandPartitions() {
        for (int count : new int[] {6, 99}) {
            var layout = new Layout(brokers(count, 3), scattered(new Random(3), 10_000, 3, count / 2, 900));

            Layout result = after(layout, Planner.rebalance(layout));

            assertThat(gap(result, Plan.Load::replicas)).isLessThanOrEqualTo(1);
            assertThat(gap(result, Plan.Load::leaders)).isLessThanOrEqualTo(1);
        }
    }

    @Test
    void badPlansAreRefusedWithTheirCause() {
        var layout = new Layout(brokers(3, 2), List.of(partition("a", 0, 0, 0, 1)));
        refused(() -> Planner.drain(layout, Set.of(9), MAY_SHARE), "no broker 9. The brokers are [0, 1, 2]");
        refused(() -> Planner.drain(layout, Set.of(1, 2), MAY_SHARE), "too few brokers");
        refused(() -> Planner.drain(layout, Set.of(0, 1, 2), MAY_SHARE), "No broker would be left");
        refused(() -> Planner.drain(layout, Set.of(1), KEEP_APART), "too few racks");
        refused(() -> Planner.setReplicas(layout, "a", 3, KEEP_APART), "too few racks");
        refused(() -> Planner.setReplicas(layout, "a", 4, MAY_SHARE), "can have 1 to 3");
        refused(() -> Planner.setReplicas(layout, "a", 0, MAY_SHARE), "can have 1 to 3");
        refused(() -> Planner.setReplicas(layout, "b", 1, MAY_SHARE), "no topic b");
        refused(() -> Planner.assign(layout, Map.of(A0, List.of(1, 1)), MAY_SHARE), "each once");
        refused(() -> Planner.assign(layout, Map.of(A0, List.of(1, 9)), MAY_SHARE), "no broker 9");
        refused(() -> Planner.assign(layout, Map.of(new TopicPartition("a", 1), List.of(1)), MAY_SHARE), "a-1");
        assertThat(Planner.setReplicas(layout, "a", 3, MAY_SHARE).replicasToCopy())
                .isOne();
    }

    @Test
    void movesThatCouldNotEndAreRefused() {
        var degraded = new Layout(brokers(3, 0), List.of(partition("a", 0, 0, 0, 7)));
        refused(() -> Planner.rebalance(degraded), "Broker 7 holds replicas and is down");
        refused(() -> Planner.drain(degraded, Set.of(0), KEEP_APART), "would wait for broker 7");

        var offline = new Layout.Partition(A0, List.of(7), -1, List.of(7), List.of(), Map.of());
        refused(() -> Planner.drain(new Layout(brokers(3, 0), List.of(offline)), Set.of(7), KEEP_APART), "no leader");

        var moving = new Layout.Partition(A0, List.of(1, 0), 0, List.of(0), List.of(1), Map.of());
        refused(() -> Planner.rebalance(new Layout(brokers(3, 0), List.of(moving))), "being moved already");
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

    private static long racksUsed(Layout.Partition partition, int racks) {
        return partition.replicas().stream().map(id -> id % racks).distinct().count();
    }

    /** Counted afresh, so that the planner's own bookkeeping is not taken on trust. */
    private static List<Plan.Load> loads(Layout layout) {
        List<Plan.Load> loads =
                new ArrayList<>(Collections.nCopies(layout.brokers().size(), new Plan.Load(0, 0, 0)));
        for (Layout.Partition partition : layout.partitions()) {
            for (int id : partition.replicas()) {
                Plan.Load old = loads.get(id);
                int leads = partition.leader() == id ? 1 : 0;
                loads.set(
                        id, new Plan.Load(old.replicas() + 1, old.leaders() + leads, old.bytes() + partition.bytes()));
            }
        }
        return loads;
    }

    private static long gap(Layout layout, ToLongFunction<Plan.Load> measure) {
        LongSummaryStatistics all = loads(layout).stream().mapToLong(measure).summaryStatistics();
        return all.getMax() - all.getMin();
    }

    /** No even layout is nearer: the fullest brokers keep the larger shares, and shed the rest. */
    private static int surplus(Layout layout) {
        int[] counts =
                loads(layout).stream().mapToInt(Plan.Load::replicas).sorted().toArray();
        int total = Arrays.stream(counts).sum();
        int surplus = 0;
        for (int i = 0; i < counts.length; i++) {
            surplus += Math.max(0, counts[i] - (total + i) / counts.length);
        }
        return surplus;
    }
}

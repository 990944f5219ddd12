package dev.klamm.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReplicaPlacementTest {
    private static final int SEEDS = 300;

    @Test
    void oneTopicIsSpreadEvenly() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            List<BrokerInfo> brokers = brokers(1 + random.nextInt(9), 0);
            int factor = 1 + random.nextInt(brokers.size());

            var partitions = new ReplicaPlacement(brokers, List.of()).place(1 + random.nextInt(60), factor);

            assertThat(partitions)
                    .as("seed %d", seed)
                    .allSatisfy(replicas -> assertThat(replicas).hasSize(factor).doesNotHaveDuplicates());
            assertEven(brokers, partitions, 1, seed);
        }
    }

    @Test
    void manyTopicsOfOnePartitionAreSpreadEvenly() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            List<BrokerInfo> brokers = brokers(1 + random.nextInt(9), 0);
            int factor = 1 + random.nextInt(brokers.size());
            List<List<Integer>> partitions = new ArrayList<>();

            for (int topic = random.nextInt(60); topic >= 0; topic--) {
                partitions.addAll(new ReplicaPlacement(brokers, partitions).place(1, factor));
            }

            assertEven(brokers, partitions, 1, seed);
        }
    }

    @Test
    void topicsOfMixedFactorsDoNotDriftApart() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            List<BrokerInfo> brokers = brokers(1 + random.nextInt(9), 0);
            var placement = new ReplicaPlacement(brokers, List.of());
            List<List<Integer>> partitions = new ArrayList<>();

            for (int topic = 0; topic < 500; topic++) {
                partitions.addAll(placement.place(1, 1 + random.nextInt(brokers.size())));
            }

            assertEven(brokers, partitions, 3, seed);
        }
    }

    @Test
    void replicasUseAsManyRacksAsTheyCan() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            int racks = 1 + random.nextInt(4);
            List<BrokerInfo> brokers = brokers(racks + random.nextInt(8), racks);
            int factor = 1 + random.nextInt(brokers.size());

            for (List<Integer> replicas : new ReplicaPlacement(brokers, List.of()).place(20, factor)) {
                assertThat(replicas.stream().map(id -> id % racks).distinct())
                        .as("seed %d", seed)
                        .hasSize(Math.min(racks, factor));
            }
        }
    }

    @Test
    void anEmptyBrokerGetsItsShareOfANewTopicAndNotAllOfIt() {
        var placement = new ReplicaPlacement(brokers(3, 0), Collections.nCopies(50, List.of(0, 1)));

        assertThat(placement.place(4, 1))
                .extracting(replicas -> replicas.get(0))
                .containsExactlyInAnyOrder(0, 1, 2, 2);
    }

    @Test
    void thePartitionsOfOneLeaderHaveDifferentSuccessors() {
        var partitions = new ReplicaPlacement(brokers(3, 0), List.of()).place(6, 3);

        assertThat(partitions).extracting(replicas -> replicas.subList(0, 2)).doesNotHaveDuplicates();
    }

    @Test
    void growingKeepsTheReplicasThatExistAndStopsAtTheBrokersThereAre() {
        var placement = new ReplicaPlacement(brokers(4, 2), List.of(List.of(2)));

        assertThat(placement.grow(List.of(2), 2)).containsExactly(2, 1);
        assertThat(placement.grow(List.of(2), 2)).containsExactly(2, 3);
        assertThat(placement.grow(List.of(7, 0), 9)).startsWith(7, 0).containsExactlyInAnyOrder(7, 0, 1, 2, 3);
    }

    private static void assertEven(
            List<BrokerInfo> brokers, List<List<Integer>> partitions, int leaderSpread, int seed) {
        List<Integer> leaders =
                partitions.stream().map(replicas -> replicas.get(0)).toList();
        List<Integer> replicas = partitions.stream().flatMap(List::stream).toList();
        assertThat(spread(brokers, leaders)).as("leaders, seed %d", seed).isLessThanOrEqualTo(leaderSpread);
        assertThat(spread(brokers, replicas)).as("replicas, seed %d", seed).isLessThanOrEqualTo(1);
    }

    private static int spread(List<BrokerInfo> brokers, List<Integer> ids) {
        IntSummaryStatistics counts = brokers.stream()
                .mapToInt(broker -> Collections.frequency(ids, broker.id()))
                .summaryStatistics();
        return counts.getMax() - counts.getMin();
    }

    private static List<BrokerInfo> brokers(int count, int racks) {
        return IntStream.range(0, count)
                .mapToObj(id -> new BrokerInfo(id, List.of(), racks == 0 ? null : "rack" + id % racks))
                .toList();
    }
}

package dev.klamm.ops.plan;

import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Layouts to plan on. */
final class ClusterLayouts {
    static final long MIB = 1 << 20;

    private ClusterLayouts() {}

    /** Brokers 0, 1, 2 and so on, assigned to the racks round-robin. With 0 racks they have none. */
    static List<ClusterLayout.Broker> brokers(int count, int racks) {
        return IntStream.range(0, count)
                .mapToObj(id -> new ClusterLayout.Broker(id, racks == 0 ? null : "rack-" + id % racks))
                .toList();
    }

    static ClusterLayout.Partition partition(String topic, int index, long bytes, Integer... replicas) {
        return healthy(new TopicPartition(topic, index), bytes, List.of(replicas));
    }

    static ClusterLayout.Partition healthy(TopicPartition id, long bytes, List<Integer> replicas) {
        return new ClusterLayout.Partition(
                id, replicas, replicas.get(0), replicas, List.of(), Map.of(replicas.get(0), bytes));
    }

    /** Partitions of seven topics, placed at random on the first few brokers with no regard for racks. */
    static List<ClusterLayout.Partition> scattered(Random random, int count, int factor, int brokersInUse, int maxMib) {
        List<Integer> ids =
                new ArrayList<>(IntStream.range(0, brokersInUse).boxed().toList());
        List<ClusterLayout.Partition> partitions = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Collections.shuffle(ids, random);
            long bytes = (long) (Math.pow(random.nextDouble(), 3) * maxMib * MIB);
            partitions.add(healthy(new TopicPartition("t" + i % 7, i / 7), bytes, List.copyOf(ids.subList(0, factor))));
        }
        return partitions;
    }

    static ClusterLayout after(ClusterLayout layout, ReassignmentPlan plan) {
        Map<TopicPartition, List<Integer>> targets =
                plan.moves().stream().collect(toMap(ReassignmentPlan.Move::partition, ReassignmentPlan.Move::to));
        return new ClusterLayout(
                layout.brokers(),
                layout.partitions().stream()
                        .map(old -> healthy(old.id(), old.bytes(), targets.getOrDefault(old.id(), old.replicas())))
                        .toList());
    }
}

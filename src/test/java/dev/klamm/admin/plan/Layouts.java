package dev.klamm.admin.plan;

import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Layouts to plan on. */
final class Layouts {
    static final long MIB = 1 << 20;

    private Layouts() {}

    /** Brokers 0, 1, 2 and so on, dealt to the racks in turn. With 0 racks they have none. */
    static List<Layout.Broker> brokers(int count, int racks) {
        return IntStream.range(0, count)
                .mapToObj(id -> new Layout.Broker(id, racks == 0 ? null : "rack-" + id % racks))
                .toList();
    }

    static Layout.Partition partition(String topic, int index, long bytes, Integer... replicas) {
        return healthy(new TopicPartition(topic, index), bytes, List.of(replicas));
    }

    static Layout.Partition healthy(TopicPartition id, long bytes, List<Integer> replicas) {
        return new Layout.Partition(id, replicas, replicas.get(0), replicas, List.of(), Map.of(replicas.get(0), bytes));
    }

    /** Partitions of seven topics, thrown on the first few brokers with no regard for racks. */
    static List<Layout.Partition> scattered(Random random, int count, int factor, int brokersInUse, int maxMib) {
        List<Integer> ids =
                new ArrayList<>(IntStream.range(0, brokersInUse).boxed().toList());
        List<Layout.Partition> partitions = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Collections.shuffle(ids, random);
            long bytes = (long) (Math.pow(random.nextDouble(), 3) * maxMib * MIB);
            partitions.add(healthy(new TopicPartition("t" + i % 7, i / 7), bytes, List.copyOf(ids.subList(0, factor))));
        }
        return partitions;
    }

    static Layout after(Layout layout, Plan plan) {
        Map<TopicPartition, List<Integer>> targets =
                plan.moves().stream().collect(toMap(Plan.Move::partition, Plan.Move::to));
        return new Layout(
                layout.brokers(),
                layout.partitions().stream()
                        .map(old -> healthy(old.id(), old.bytes(), targets.getOrDefault(old.id(), old.replicas())))
                        .toList());
    }
}

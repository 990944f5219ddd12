package dev.klamm.group.share;

import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.assignor.PartitionRacks;
import dev.klamm.group.share.EvenDistribution.Item;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/**
 * The assignor {@code simple}. Topics with the same subscribers are balanced together. If they have at least as many
 * partitions as subscribers, each partition gets one member. Otherwise each member gets one partition, and shares it.
 */
final class SimpleAssignor {
    static final String NAME = "simple";

    /** {@code previous} is its last target, which may have partitions that are gone. */
    record Subscriber(Collection<Uuid> topics, Set<String> racks, Set<PartitionId> previous) {}

    private final List<Subscriber> subscribers;
    private final PartitionRacks racks;
    private final List<Set<PartitionId>> targets = new ArrayList<>();
    private final Map<PartitionId, List<Integer>> previousMembers = new HashMap<>();

    private SimpleAssignor(List<Subscriber> subscribers, PartitionRacks racks) {
        this.subscribers = subscribers;
        this.racks = racks;
        for (Subscriber subscriber : subscribers) {
            subscriber
                    .previous()
                    .forEach(partition -> previousMembers
                            .computeIfAbsent(partition, any -> new ArrayList<>(1))
                            .add(targets.size()));
            targets.add(new HashSet<>());
        }
    }

    /** Each subscriber's partitions, in their order. {@code indexes} has the partitions that may be assigned. */
    static List<Set<PartitionId>> assign(
            List<Subscriber> subscribers, Map<Uuid, Set<Integer>> indexes, PartitionRacks racks) {
        SortedMap<Uuid, BitSet> membersByTopic = new TreeMap<>();
        for (int member = 0; member < subscribers.size(); member++) {
            for (Uuid topic : subscribers.get(member).topics()) {
                membersByTopic.computeIfAbsent(topic, any -> new BitSet()).set(member);
            }
        }
        Map<BitSet, List<PartitionId>> partitionsByMembers = new LinkedHashMap<>();
        membersByTopic.forEach((topic, members) -> {
            for (int index : indexes.getOrDefault(topic, Set.of())) {
                partitionsByMembers
                        .computeIfAbsent(members, any -> new ArrayList<>())
                        .add(new PartitionId(topic, index));
            }
        });
        var assignor = new SimpleAssignor(subscribers, racks);
        partitionsByMembers.forEach(assignor::balance);
        return assignor.targets;
    }

    private void balance(BitSet memberSet, List<PartitionId> partitions) {
        // Those who have the least from other topics come first, and so get the extra partitions.
        List<Integer> members = memberSet.stream()
                .boxed()
                .sorted(Comparator.comparingInt(member -> targets.get(member).size()))
                .toList();
        if (partitions.size() >= members.size()) {
            dividePartitions(members, partitions);
        } else {
            divideMembers(members, partitions);
        }
    }

    private void dividePartitions(List<Integer> members, List<PartitionId> partitions) {
        Map<Integer, Integer> positions = positionsOf(members);
        List<Item> items = partitions.stream()
                .map(each -> item(racks.racksOf(each), previousMembers.getOrDefault(each, List.of()), positions))
                .toList();
        int[] holders = EvenDistribution.of(
                items,
                members.stream().map(each -> subscribers.get(each).racks()).toList());
        for (int i = 0; i < holders.length; i++) {
            targets.get(members.get(holders[i])).add(partitions.get(i));
        }
    }

    private void divideMembers(List<Integer> members, List<PartitionId> partitions) {
        Map<Integer, List<Integer>> previous = new HashMap<>();
        for (int i = 0; i < partitions.size(); i++) {
            for (int member : previousMembers.getOrDefault(partitions.get(i), List.of())) {
                previous.computeIfAbsent(member, any -> new ArrayList<>(1)).add(i);
            }
        }
        List<Item> items = members.stream()
                .map(each -> new Item(subscribers.get(each).racks(), previous.getOrDefault(each, List.of())))
                .toList();
        int[] holders = EvenDistribution.of(
                items, partitions.stream().map(racks::racksOf).toList());
        for (int i = 0; i < holders.length; i++) {
            targets.get(members.get(i)).add(partitions.get(holders[i]));
        }
    }

    private static Item item(Set<String> racks, List<Integer> previous, Map<Integer, Integer> positions) {
        return new Item(
                racks,
                previous.stream().map(positions::get).filter(Objects::nonNull).toList());
    }

    private static Map<Integer, Integer> positionsOf(List<Integer> members) {
        Map<Integer, Integer> positions = new HashMap<>();
        members.forEach(member -> positions.put(member, positions.size()));
        return positions;
    }
}

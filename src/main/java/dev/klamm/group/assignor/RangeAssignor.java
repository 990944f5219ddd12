package dev.klamm.group.assignor;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.kafka.common.Uuid;

/**
 * Splits each topic evenly among its subscribers. Topics with the same subscribers and size are co-partitioned: one
 * member gets partition N of each. The first assignment gives ranges; later ones move as few partitions as possible.
 */
final class RangeAssignor implements Assignor {
    /** Co-partitioned topics. {@code readers} are positions in the list of subscribers. */
    private record Family(List<Integer> readers, int size) {}

    @Override
    public String name() {
        return "range";
    }

    @Override
    public List<Set<PartitionId>> assign(List<Subscriber> subscribers, Map<Uuid, Integer> partitionCounts) {
        List<Set<PartitionId>> shares = new ArrayList<>();
        Map<Uuid, List<Integer>> readers = new HashMap<>();
        Map<Uuid, Map<Integer, Integer>> formerOwners = new HashMap<>();
        for (int position = 0; position < subscribers.size(); position++) {
            shares.add(new HashSet<>());
            for (Uuid topic : subscribers.get(position).topics()) {
                readers.computeIfAbsent(topic, id -> new ArrayList<>()).add(position);
            }
            for (PartitionId held : subscribers.get(position).previous()) {
                formerOwners
                        .computeIfAbsent(held.topicId(), id -> new HashMap<>())
                        .put(held.index(), position);
            }
        }
        Map<Family, SortedSet<Uuid>> families = new HashMap<>();
        readers.forEach((topic, positions) -> families.computeIfAbsent(
                        new Family(positions, requireNonNull(partitionCounts.get(topic))), same -> new TreeSet<>())
                .add(topic));
        families.forEach((family, topics) -> {
            Map<Integer, Deque<Integer>> indexes = previousIndexes(family, topics, formerOwners);
            balance(family, indexes);
            indexes.forEach((reader, own) -> own.forEach(
                    index -> topics.forEach(topic -> shares.get(reader).add(new PartitionId(topic, index)))));
        });
        return shares;
    }

    /** The partition indexes that each reader had. Where the topics disagree, the first topic decides. */
    private static Map<Integer, Deque<Integer>> previousIndexes(
            Family family, Set<Uuid> topics, Map<Uuid, Map<Integer, Integer>> formerOwners) {
        Map<Integer, Deque<Integer>> indexes = new HashMap<>();
        family.readers().forEach(reader -> indexes.put(reader, new ArrayDeque<>()));
        for (int index = 0; index < family.size(); index++) {
            for (Uuid topic : topics) {
                int owner = formerOwners.getOrDefault(topic, Map.of()).getOrDefault(index, -1);
                Deque<Integer> own = indexes.get(owner);
                if (own != null) {
                    own.add(index);
                    break;
                }
            }
        }
        return indexes;
    }

    /** Evens out the shares. The larger ones go first to readers that would otherwise lose a partition. */
    private static void balance(Family family, Map<Integer, Deque<Integer>> indexes) {
        int smallShareSize = family.size() / family.readers().size();
        int largerShares = family.size() % family.readers().size();
        var taken = new BitSet();
        for (int reader : family.readers()) {
            Deque<Integer> own = requireNonNull(indexes.get(reader));
            int shareSize = own.size() > smallShareSize && largerShares > 0 ? smallShareSize + 1 : smallShareSize;
            largerShares -= shareSize - smallShareSize;
            while (own.size() > shareSize) {
                own.removeLast();
            }
            own.forEach(taken::set);
        }
        int free = -1;
        for (int reader : family.readers()) {
            Deque<Integer> own = requireNonNull(indexes.get(reader));
            int shareSize = own.size() <= smallShareSize && largerShares > 0 ? smallShareSize + 1 : smallShareSize;
            largerShares -= shareSize - smallShareSize;
            while (own.size() < shareSize) {
                free = taken.nextClearBit(free + 1);
                own.add(free);
            }
        }
    }
}

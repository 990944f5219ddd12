package dev.klamm.group.assignor;

import static java.util.Objects.requireNonNull;

import dev.klamm.group.assignor.RackPreference.Item;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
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
    public List<Set<PartitionId>> assign(
            List<Subscriber> subscribers, Map<Uuid, Integer> partitionCounts, PartitionRacks allRacks) {
        var racks = new SubscriberRacks(subscribers, partitionCounts, allRacks);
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
            int[] before = ownersIn(family, indexes);
            balance(family, indexes);
            int[] owners = ownersIn(family, indexes);
            if (!racks.isEmpty()) {
                owners = preferRacks(family, subscribers, itemsOf(topics, before, owners, racks));
            }
            for (int index = 0; index < family.size(); index++) {
                for (Uuid topic : topics) {
                    shares.get(owners[index]).add(new PartitionId(topic, index));
                }
            }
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

    private static int[] ownersIn(Family family, Map<Integer, Deque<Integer>> indexes) {
        int[] owners = new int[family.size()];
        Arrays.fill(owners, RackPreference.NOBODY);
        indexes.forEach((reader, own) -> own.forEach(index -> owners[index] = reader));
        return owners;
    }

    /** One item for each index. Its racks are those that hold most of its partitions. */
    private static List<Item> itemsOf(Set<Uuid> topics, int[] before, int[] owners, PartitionRacks racks) {
        List<Item> items = new ArrayList<>();
        for (int index = 0; index < owners.length; index++) {
            Map<String, Integer> held = new TreeMap<>();
            for (Uuid topic : topics) {
                racks.racksOf(new PartitionId(topic, index)).forEach(rack -> held.merge(rack, 1, Integer::sum));
            }
            int most = held.values().stream().reduce(0, Math::max);
            held.values().removeIf(count -> count < most);
            items.add(new Item(held.keySet(), before[index], owners[index]));
        }
        return items;
    }

    /** After the exchanges, a larger share goes to a reader with a smaller one if that makes a moving index local. */
    private static int[] preferRacks(Family family, List<Subscriber> subscribers, List<Item> items) {
        int[] owners = RackPreference.owners(subscribers, items);
        int smallShareSize = family.size() / family.readers().size();
        int[] sizes = new int[subscribers.size()];
        Arrays.stream(owners).forEach(owner -> sizes[owner]++);
        Map<String, Deque<Integer>> smallByRack = new HashMap<>();
        for (int reader : family.readers()) {
            String rack = subscribers.get(reader).rack();
            if (rack != null && sizes[reader] == smallShareSize) {
                smallByRack.computeIfAbsent(rack, first -> new ArrayDeque<>()).add(reader);
            }
        }
        for (int index = 0; index < owners.length; index++) {
            Item item = items.get(index);
            int owner = owners[index];
            boolean local = item.racks().stream()
                    .anyMatch(rack -> rack.equals(subscribers.get(owner).rack()));
            if (owner != item.formerOwner() && sizes[owner] > smallShareSize && !local) {
                owners[index] = item.racks().stream()
                        .map(smallByRack::get)
                        .filter(readers -> readers != null && !readers.isEmpty())
                        .findFirst()
                        .map(Deque::remove)
                        .orElse(owner);
                sizes[owner]--;
                sizes[owners[index]]++;
            }
        }
        return owners;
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

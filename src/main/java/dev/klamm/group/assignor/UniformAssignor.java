package dev.klamm.group.assignor;

import static java.util.Objects.requireNonNull;

import dev.klamm.group.assignor.RackPreference.Item;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Evens out the members' shares (their assigned partitions) over all topics. Members keep what they had, and each
 * unowned partition goes to the subscriber with the fewest. Then a partition moves whenever another subscriber of its
 * topic has at least two fewer than its owner. With equal subscriptions, this takes the fewest moves that leave the
 * shares within one of each other.
 */
final class UniformAssignor implements Assignor {
    private static final Comparator<Share> SMALLEST_FIRST =
            Comparator.<Share>comparingInt(share -> share.size).thenComparingInt(share -> share.position);

    @Override
    public String name() {
        return "uniform";
    }

    @Override
    public List<Set<PartitionId>> assign(
            List<Subscriber> subscribers, Map<Uuid, Integer> partitionCounts, PartitionRacks allRacks) {
        var racks = new SubscriberRacks(subscribers, partitionCounts, allRacks);
        // Members with equal subscriptions and racks share one ranking, so even a large group usually has only a few.
        Map<Kind, Peers> peers = new HashMap<>();
        List<Share> shares = new ArrayList<>();
        Map<PartitionId, Integer> formerOwners = new HashMap<>();
        for (Subscriber subscriber : subscribers) {
            Peers alike = peers.computeIfAbsent(
                    new Kind(subscriber.topics(), racks.rackOf(subscriber)),
                    kind -> new Peers(kind.topics, kind.rack, new TreeSet<>(SMALLEST_FIRST)));
            var share = new Share(shares.size(), alike);
            shares.add(share);
            for (PartitionId held : subscriber.previous()) {
                boolean exists = held.index() >= 0 && held.index() < partitionCounts.getOrDefault(held.topicId(), 0);
                if (exists
                        && subscriber.topics().contains(held.topicId())
                        && formerOwners.putIfAbsent(held, share.position) == null) {
                    share.add(held);
                }
            }
            share.peers.ranking.add(share);
        }
        List<Peers> allPeers = List.copyOf(peers.values());
        assignUnowned(allPeers, partitionCounts, formerOwners.keySet(), racks);
        boolean moved = true;
        while (moved) {
            moved = moveToSmallerShares(shares, allPeers);
        }
        List<Set<PartitionId>> assignment =
                shares.stream().map(Share::partitions).toList();
        if (!racks.isEmpty()) {
            preferRacks(assignment, subscribers, pools(allPeers, partitionCounts), formerOwners, racks);
        }
        return assignment;
    }

    private static void preferRacks(
            List<Set<PartitionId>> assignment,
            List<Subscriber> subscribers,
            Collection<List<PartitionId>> pools,
            Map<PartitionId, Integer> formerOwners,
            PartitionRacks racks) {
        Map<PartitionId, Integer> owners = new HashMap<>();
        IntStream.range(0, assignment.size())
                .forEach(position -> assignment.get(position).forEach(each -> owners.put(each, position)));
        for (List<PartitionId> pool : pools) {
            List<Item> items = pool.stream()
                    .map(each -> new Item(
                            racks.racksOf(each),
                            formerOwners.getOrDefault(each, RackPreference.NOBODY),
                            requireNonNull(owners.get(each))))
                    .toList();
            int[] preferred = RackPreference.owners(subscribers, items);
            for (int i = 0; i < pool.size(); i++) {
                assignment.get(items.get(i).owner()).remove(pool.get(i));
                assignment.get(preferred[i]).add(pool.get(i));
            }
        }
    }

    /**
     * The partitions that members can exchange and stay as balanced: those of one topic, since topics differ in their
     * load. Topics with one partition cannot be spread, so those with the same subscribers make one pool.
     */
    private static Collection<List<PartitionId>> pools(List<Peers> allPeers, Map<Uuid, Integer> partitionCounts) {
        Map<Uuid, BitSet> readers = new TreeMap<>();
        for (int i = 0; i < allPeers.size(); i++) {
            for (Uuid topic : allPeers.get(i).topics) {
                readers.computeIfAbsent(topic, id -> new BitSet()).set(i);
            }
        }
        Map<Object, List<PartitionId>> pools = new LinkedHashMap<>();
        readers.forEach((topic, peers) -> {
            int count = requireNonNull(partitionCounts.get(topic));
            List<PartitionId> pool = pools.computeIfAbsent(count == 1 ? peers : topic, key -> new ArrayList<>());
            IntStream.range(0, count).forEach(index -> pool.add(new PartitionId(topic, index)));
        });
        return pools.values();
    }

    /** Assigns the unowned partitions. Topics with few subscribers go first, before those fill up. */
    private static void assignUnowned(
            List<Peers> allPeers, Map<Uuid, Integer> partitionCounts, Set<PartitionId> kept, PartitionRacks racks) {
        Map<Uuid, List<Peers>> readers = new TreeMap<>();
        Map<Uuid, Integer> readerCounts = new HashMap<>();
        for (Peers peers : allPeers) {
            for (Uuid topic : peers.topics) {
                readers.computeIfAbsent(topic, id -> new ArrayList<>()).add(peers);
                readerCounts.merge(topic, peers.ranking.size(), Integer::sum);
            }
        }
        List<Uuid> topics = new ArrayList<>(readers.keySet());
        topics.sort(Comparator.comparingInt(topic -> requireNonNull(readerCounts.get(topic))));
        for (Uuid topic : topics) {
            for (int index = 0; index < requireNonNull(partitionCounts.get(topic)); index++) {
                var partition = new PartitionId(topic, index);
                if (!kept.contains(partition)) {
                    Set<String> local = racks.racksOf(partition);
                    requireNonNull(readers.get(topic)).stream()
                            .map(peers -> peers.ranking.first())
                            .min(Comparator.<Share>comparingInt(share -> share.size)
                                    .thenComparing(
                                            share -> share.peers.rack == null || !local.contains(share.peers.rack))
                                    .thenComparingInt(share -> share.position))
                            .orElseThrow()
                            .add(partition);
                }
            }
        }
    }

    /** One pass, the largest share first. Each move lowers the sum of the squared sizes, so the passes end. */
    private static boolean moveToSmallerShares(List<Share> shares, List<Peers> allPeers) {
        record Turn(Share share, int size) {}
        var turns = new PriorityQueue<Turn>(
                Comparator.comparingInt(Turn::size).reversed().thenComparingInt(turn -> turn.share.position));
        shares.forEach(share -> turns.add(new Turn(share, share.size)));
        boolean moved = false;
        while (!turns.isEmpty()) {
            Share giver = turns.remove().share;
            Share taker = giver;
            for (Peers peers : allPeers) {
                Share smallest = peers.ranking.first();
                if (smallest.size < Math.min(taker.size, giver.size - 1)
                        && !Collections.disjoint(peers.topics, giver.byTopic.keySet())) {
                    taker = smallest;
                }
            }
            if (!taker.equals(giver)) {
                taker.add(giver.giveUpFor(taker));
                turns.add(new Turn(giver, giver.size));
                moved = true;
            }
        }
        return moved;
    }

    private record Kind(Set<Uuid> topics, @Nullable String rack) {}

    /** The members of one {@link Kind}, the smallest share first. */
    private record Peers(Set<Uuid> topics, @Nullable String rack, NavigableSet<Share> ranking) {}

    private static final class Share {
        final int position;
        final Peers peers;
        final Map<Uuid, List<PartitionId>> byTopic = new HashMap<>();
        int size;

        Share(int position, Peers peers) {
            this.position = position;
            this.peers = peers;
        }

        void add(PartitionId partition) {
            byTopic.computeIfAbsent(partition.topicId(), id -> new ArrayList<>())
                    .add(partition);
            resize(1);
        }

        /** Picks the topic in which the two shares differ most, as one topic may be far busier than another. */
        PartitionId giveUpFor(Share taker) {
            Uuid topic = byTopic.keySet().stream()
                    .filter(taker.peers.topics::contains)
                    .max(Comparator.comparingInt(id -> count(id) - taker.count(id)))
                    .orElseThrow();
            List<PartitionId> held = requireNonNull(byTopic.get(topic));
            if (held.size() == 1) {
                byTopic.remove(topic);
            }
            resize(-1);
            return held.remove(held.size() - 1);
        }

        Set<PartitionId> partitions() {
            Set<PartitionId> all = new HashSet<>();
            byTopic.values().forEach(all::addAll);
            return all;
        }

        private int count(Uuid topic) {
            return byTopic.getOrDefault(topic, List.of()).size();
        }

        private void resize(int change) {
            peers.ranking.remove(this);
            size += change;
            peers.ranking.add(this);
        }
    }
}

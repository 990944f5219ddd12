package dev.klamm.group.assignor;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.Uuid;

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
    public List<Set<PartitionId>> assign(List<Subscriber> subscribers, Map<Uuid, Integer> partitionCounts) {
        // Members with equal subscriptions share one ranking, so even a large group usually has just one.
        Map<Set<Uuid>, Peers> peers = new HashMap<>();
        List<Share> shares = new ArrayList<>();
        Set<PartitionId> kept = new HashSet<>();
        for (Subscriber subscriber : subscribers) {
            Peers sameSubscription =
                    peers.computeIfAbsent(subscriber.topics(), ids -> new Peers(ids, new TreeSet<>(SMALLEST_FIRST)));
            var share = new Share(shares.size(), sameSubscription);
            shares.add(share);
            for (PartitionId held : subscriber.previous()) {
                boolean exists = held.index() >= 0 && held.index() < partitionCounts.getOrDefault(held.topicId(), 0);
                if (exists && subscriber.topics().contains(held.topicId()) && kept.add(held)) {
                    share.add(held);
                }
            }
            share.peers.ranking.add(share);
        }
        List<Peers> allPeers = List.copyOf(peers.values());
        assignUnowned(allPeers, partitionCounts, kept);
        boolean moved = true;
        while (moved) {
            moved = moveToSmallerShares(shares, allPeers);
        }
        return shares.stream().map(Share::partitions).toList();
    }

    /** Assigns the unowned partitions. Topics with few subscribers go first, before those fill up. */
    private static void assignUnowned(List<Peers> allPeers, Map<Uuid, Integer> partitionCounts, Set<PartitionId> kept) {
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
                    requireNonNull(readers.get(topic)).stream()
                            .map(peers -> peers.ranking.first())
                            .min(SMALLEST_FIRST)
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

    /** The members that subscribe to the same topics, the smallest share first. */
    private record Peers(Set<Uuid> topics, NavigableSet<Share> ranking) {}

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

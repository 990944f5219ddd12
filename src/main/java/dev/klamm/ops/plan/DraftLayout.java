package dev.klamm.ops.plan;

import static java.util.Comparator.comparing;

import dev.klamm.ops.plan.ReassignmentPlan.Load;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A layout while it is being planned, with each broker's load kept up to date. */
final class DraftLayout {
    /** A broker, with the replicas that the draft assigns to it. */
    static final class DraftBroker {
        final int id;
        final @Nullable String rack;
        final boolean live;
        final boolean cordoned;
        final List<DraftPartition> parts = new ArrayList<>();
        int leaders;
        long bytes;
        private final Map<String, Integer> replicasByTopic = new HashMap<>();
        private int searchPosition;

        private DraftBroker(int id, @Nullable String rack, boolean live, boolean cordoned) {
            this.id = id;
            this.rack = rack;
            this.live = live;
            this.cordoned = cordoned;
        }

        boolean takesReplicas() {
            return live && !cordoned;
        }

        int replicas() {
            return parts.size();
        }

        int replicasOfTopic(DraftPartition part) {
            return replicasByTopic.getOrDefault(part.topic(), 0);
        }

        /**
         * Finds up to {@code limit} matches. It resumes where the last search stopped, so repeated searches are cheap.
         */
        List<DraftPartition> sample(int limit, Predicate<DraftPartition> wanted) {
            List<DraftPartition> found = new ArrayList<>();
            for (int seen = 0; seen < parts.size() && found.size() < limit; seen++) {
                searchPosition = (searchPosition + 1) % parts.size();
                if (wanted.test(parts.get(searchPosition))) {
                    found.add(parts.get(searchPosition));
                }
            }
            return found;
        }

        private void updateLoad(DraftPartition part, int delta) {
            bytes += delta * part.bytes;
            replicasByTopic.merge(part.topic(), delta, Integer::sum);
        }
    }

    /** A partition, whose {@code hosts} are the brokers of its replicas. The first counts as its leader. */
    static final class DraftPartition {
        final ClusterLayout.Partition before;
        final long bytes;
        final List<DraftBroker> hosts = new ArrayList<>();

        private DraftPartition(ClusterLayout.Partition before) {
            this.before = before;
            this.bytes = before.bytes();
        }

        String topic() {
            return before.id().topic();
        }

        DraftBroker leader() {
            return hosts.get(0);
        }

        List<Integer> replicas() {
            return hosts.stream().map(host -> host.id).toList();
        }

        boolean wasOn(DraftBroker host) {
            return before.replicas().contains(host.id);
        }

        boolean hasChanged() {
            boolean changed = hosts.size() != before.replicas().size();
            for (int i = 0; !changed && i < hosts.size(); i++) {
                changed = hosts.get(i).id != before.replicas().get(i);
            }
            return changed;
        }

        /** How many other replicas are in {@code host}'s rack, ignoring that on {@code leaving}. 0 without a rack. */
        int rackMates(DraftBroker host, DraftBroker leaving) {
            int mates = 0;
            for (DraftBroker other : hosts) {
                if (other != host && other != leaving && host.rack != null && host.rack.equals(other.rack)) {
                    mates++;
                }
            }
            return mates;
        }

        int rackMates(DraftBroker host) {
            return rackMates(host, host);
        }

        /** Whether the replica can move without sharing a rack with more replicas than it does now. */
        boolean mayMove(DraftBroker from, DraftBroker to) {
            return !hosts.contains(to) && rackMates(to, from) <= rackMates(from);
        }

        void move(DraftBroker from, DraftBroker to) {
            List<DraftBroker> next = new ArrayList<>(hosts);
            next.set(next.indexOf(from), to);
            place(next);
        }

        void add(DraftBroker host) {
            List<DraftBroker> next = new ArrayList<>(hosts);
            next.add(host);
            place(next);
        }

        void remove(DraftBroker host) {
            place(hosts.stream().filter(other -> other != host).toList());
        }

        void makePreferredLeader(DraftBroker leader) {
            List<DraftBroker> next = new ArrayList<>(hosts);
            Collections.swap(next, 0, next.indexOf(leader));
            place(next);
        }

        void place(List<DraftBroker> next) {
            for (DraftBroker host : hosts) {
                if (!next.contains(host)) {
                    host.parts.remove(this);
                    host.updateLoad(this, -1);
                }
            }
            for (DraftBroker host : next) {
                if (!hosts.contains(host)) {
                    host.parts.add(this);
                    host.updateLoad(this, 1);
                }
            }
            if (!hosts.isEmpty()) {
                leader().leaders--;
            }
            hosts.clear();
            hosts.addAll(next);
            leader().leaders++;
        }
    }

    /** All partitions, sorted by topic and index. */
    final List<DraftPartition> parts;

    private final Map<Integer, DraftBroker> hosts = new TreeMap<>();
    private final Map<Integer, Load> loadsBefore = new HashMap<>();

    DraftLayout(ClusterLayout layout) {
        layout.brokers()
                .forEach(broker -> hosts.put(
                        broker.id(),
                        new DraftBroker(
                                broker.id(),
                                broker.rack(),
                                true,
                                layout.cordoned().contains(broker.id()))));
        parts = layout.partitions().stream()
                .sorted(comparing((ClusterLayout.Partition partition) ->
                                partition.id().topic())
                        .thenComparingInt(partition -> partition.id().partition()))
                .map(DraftPartition::new)
                .toList();
        Map<Integer, Integer> leaderCounts = new HashMap<>();
        for (DraftPartition part : parts) {
            part.place(part.before.replicas().stream()
                    .map(id -> hosts.computeIfAbsent(
                            id,
                            down -> new DraftBroker(
                                    down, null, false, layout.cordoned().contains(down))))
                    .toList());
            leaderCounts.merge(part.before.leader(), 1, Integer::sum);
        }
        for (DraftBroker host : hosts.values()) {
            loadsBefore.put(host.id, new Load(host.replicas(), leaderCounts.getOrDefault(host.id, 0), host.bytes));
            // Shuffled, so that sample() returns many topics. The fixed seed makes one layout always give one plan.
            Collections.shuffle(host.parts, new Random(host.id));
        }
    }

    /** All brokers, sorted by id, including those that are down. */
    List<DraftBroker> hosts() {
        return List.copyOf(hosts.values());
    }

    /** The brokers that take new replicas. */
    List<DraftBroker> openHosts() {
        return hosts.values().stream().filter(DraftBroker::takesReplicas).toList();
    }

    @Nullable
    DraftBroker host(int id) {
        return hosts.get(id);
    }

    /** The plan elects the preferred leader of each changed partition, and of those that {@code alsoElect} selects. */
    ReassignmentPlan toPlan(Predicate<DraftPartition> alsoElect) {
        List<ReassignmentPlan.Move> moves = new ArrayList<>();
        List<TopicPartition> elections = new ArrayList<>();
        Map<Integer, Integer> leaderCounts = new HashMap<>();
        for (DraftPartition part : parts) {
            ClusterLayout.Partition before = part.before;
            if (part.hasChanged()) {
                moves.add(new ReassignmentPlan.Move(before.id(), before.replicas(), part.replicas(), part.bytes));
            }
            boolean elect = part.hasChanged()
                    ? before.leader() != part.leader().id
                    : alsoElect.test(part) && before.awaitsPreferredLeader();
            if (elect) {
                elections.add(before.id());
            }
            leaderCounts.merge(elect ? part.leader().id : before.leader(), 1, Integer::sum);
        }
        List<ReassignmentPlan.BrokerChange> brokers = new ArrayList<>();
        for (DraftBroker host : hosts.values()) {
            var after = new Load(host.replicas(), leaderCounts.getOrDefault(host.id, 0), host.bytes);
            brokers.add(new ReassignmentPlan.BrokerChange(
                    host.id, host.rack, loadsBefore.getOrDefault(host.id, after), after));
        }
        return new ReassignmentPlan(List.copyOf(moves), List.copyOf(elections), List.copyOf(brokers), List.of());
    }
}

package dev.klamm.ops.plan;

import static java.util.Comparator.comparing;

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
    /** A broker. */
    static final class DraftBroker {
        final int id;
        final @Nullable String rack;
        final boolean live;
        final List<DraftPartition> parts = new ArrayList<>();
        int leaders;
        long bytes;
        private final Map<String, Integer> replicasByTopic = new HashMap<>();
        private int cursor;

        private DraftBroker(int id, @Nullable String rack, boolean live) {
            this.id = id;
            this.rack = rack;
            this.live = live;
        }

        int replicas() {
            return parts.size();
        }

        int replicasOfTopic(DraftPartition part) {
            return replicasByTopic.getOrDefault(part.topic(), 0);
        }

        /** Each search goes on where the last one stopped, so that many of them cost little more than one. */
        List<DraftPartition> sample(int limit, Predicate<DraftPartition> wanted) {
            List<DraftPartition> found = new ArrayList<>();
            for (int seen = 0; seen < parts.size() && found.size() < limit; seen++) {
                cursor = (cursor + 1) % parts.size();
                if (wanted.test(parts.get(cursor))) {
                    found.add(parts.get(cursor));
                }
            }
            return found;
        }

        private void count(DraftPartition part, int step) {
            bytes += step * part.bytes;
            replicasByTopic.merge(part.topic(), step, Integer::sum);
        }
    }

    /** A partition. Its first host counts as its leader. */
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
            return hosts.stream().map(draftBroker -> draftBroker.id).toList();
        }

        boolean wasOn(DraftBroker draftBroker) {
            return before.replicas().contains(draftBroker.id);
        }

        boolean hasChanged() {
            boolean changed = hosts.size() != before.replicas().size();
            for (int i = 0; !changed && i < hosts.size(); i++) {
                changed = hosts.get(i).id != before.replicas().get(i);
            }
            return changed;
        }

        /** The other replicas in a host's rack, but for one that leaves. With no rack, a host is a rack of its own. */
        int rackMates(DraftBroker draftBroker, DraftBroker leaving) {
            int mates = 0;
            for (DraftBroker other : hosts) {
                if (other != draftBroker
                        && other != leaving
                        && draftBroker.rack != null
                        && draftBroker.rack.equals(other.rack)) {
                    mates++;
                }
            }
            return mates;
        }

        int rackMates(DraftBroker draftBroker) {
            return rackMates(draftBroker, draftBroker);
        }

        /** Whether the replica can go there without coming closer to the others. */
        boolean mayMove(DraftBroker from, DraftBroker to) {
            return !hosts.contains(to) && rackMates(to, from) <= rackMates(from);
        }

        void move(DraftBroker from, DraftBroker to) {
            List<DraftBroker> next = new ArrayList<>(hosts);
            next.set(next.indexOf(from), to);
            place(next);
        }

        void add(DraftBroker draftBroker) {
            List<DraftBroker> next = new ArrayList<>(hosts);
            next.add(draftBroker);
            place(next);
        }

        void remove(DraftBroker draftBroker) {
            place(hosts.stream().filter(other -> other != draftBroker).toList());
        }

        void handTo(DraftBroker leader) {
            List<DraftBroker> next = new ArrayList<>(hosts);
            Collections.swap(next, 0, next.indexOf(leader));
            place(next);
        }

        void place(List<DraftBroker> next) {
            for (DraftBroker draftBroker : hosts) {
                if (!next.contains(draftBroker)) {
                    draftBroker.parts.remove(this);
                    draftBroker.count(this, -1);
                }
            }
            for (DraftBroker draftBroker : next) {
                if (!hosts.contains(draftBroker)) {
                    draftBroker.parts.add(this);
                    draftBroker.count(this, 1);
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

    /** By topic and index. */
    final List<DraftPartition> parts;

    private final Map<Integer, DraftBroker> hosts = new TreeMap<>();
    private final Map<Integer, ReassignmentPlan.Load> loadsBefore = new HashMap<>();

    DraftLayout(ClusterLayout layout) {
        layout.brokers().forEach(broker -> hosts.put(broker.id(), new DraftBroker(broker.id(), broker.rack(), true)));
        parts = layout.partitions().stream()
                .sorted(comparing((ClusterLayout.Partition partition) ->
                                partition.id().topic())
                        .thenComparingInt(partition -> partition.id().partition()))
                .map(DraftPartition::new)
                .toList();
        Map<Integer, Integer> leading = new HashMap<>();
        for (DraftPartition part : parts) {
            part.place(part.before.replicas().stream()
                    .map(id -> hosts.computeIfAbsent(id, down -> new DraftBroker(down, null, false)))
                    .toList());
            leading.merge(part.before.leader(), 1, Integer::sum);
        }
        for (DraftBroker draftBroker : hosts.values()) {
            loadsBefore.put(
                    draftBroker.id,
                    new ReassignmentPlan.Load(
                            draftBroker.replicas(), leading.getOrDefault(draftBroker.id, 0), draftBroker.bytes));
            // A sample should hold many topics. The seed is fixed, so that one layout always gives one plan.
            Collections.shuffle(draftBroker.parts, new Random(draftBroker.id));
        }
    }

    /** By id, those that are down included. */
    List<DraftBroker> hosts() {
        return List.copyOf(hosts.values());
    }

    @Nullable
    DraftBroker host(int id) {
        return hosts.get(id);
    }

    /** Partitions that have changed get their preferred leaders, and so do those that the test selects. */
    ReassignmentPlan toPlan(Predicate<DraftPartition> alsoElect) {
        List<ReassignmentPlan.Move> moves = new ArrayList<>();
        List<TopicPartition> elections = new ArrayList<>();
        Map<Integer, Integer> leading = new HashMap<>();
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
            leading.merge(elect ? part.leader().id : before.leader(), 1, Integer::sum);
        }
        List<ReassignmentPlan.BrokerChange> brokers = new ArrayList<>();
        for (DraftBroker draftBroker : hosts.values()) {
            var after = new ReassignmentPlan.Load(
                    draftBroker.replicas(), leading.getOrDefault(draftBroker.id, 0), draftBroker.bytes);
            brokers.add(new ReassignmentPlan.BrokerChange(
                    draftBroker.id, draftBroker.rack, loadsBefore.getOrDefault(draftBroker.id, after), after));
        }
        return new ReassignmentPlan(List.copyOf(moves), List.copyOf(elections), List.copyOf(brokers));
    }
}

package dev.klamm.admin.plan;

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
final class Draft {
    /** A broker. */
    static final class Host {
        final int id;
        final @Nullable String rack;
        final boolean live;
        final List<Part> parts = new ArrayList<>();
        int leaders;
        long bytes;
        private final Map<String, Integer> replicasByTopic = new HashMap<>();
        private int cursor;

        private Host(int id, @Nullable String rack, boolean live) {
            this.id = id;
            this.rack = rack;
            this.live = live;
        }

        int replicas() {
            return parts.size();
        }

        int replicasOfTopic(Part part) {
            return replicasByTopic.getOrDefault(part.topic(), 0);
        }

        /** Each search goes on where the last one stopped, so that many of them cost little more than one. */
        List<Part> sample(int limit, Predicate<Part> wanted) {
            List<Part> found = new ArrayList<>();
            for (int seen = 0; seen < parts.size() && found.size() < limit; seen++) {
                cursor = (cursor + 1) % parts.size();
                if (wanted.test(parts.get(cursor))) {
                    found.add(parts.get(cursor));
                }
            }
            return found;
        }

        private void count(Part part, int step) {
            bytes += step * part.bytes;
            replicasByTopic.merge(part.topic(), step, Integer::sum);
        }
    }

    /** A partition. Its first host counts as its leader. */
    static final class Part {
        final Layout.Partition before;
        final long bytes;
        final List<Host> hosts = new ArrayList<>();

        private Part(Layout.Partition before) {
            this.before = before;
            this.bytes = before.bytes();
        }

        String topic() {
            return before.id().topic();
        }

        Host leader() {
            return hosts.get(0);
        }

        List<Integer> replicas() {
            return hosts.stream().map(host -> host.id).toList();
        }

        boolean wasOn(Host host) {
            return before.replicas().contains(host.id);
        }

        boolean hasChanged() {
            boolean changed = hosts.size() != before.replicas().size();
            for (int i = 0; !changed && i < hosts.size(); i++) {
                changed = hosts.get(i).id != before.replicas().get(i);
            }
            return changed;
        }

        /** The other replicas in a host's rack, but for one that leaves. With no rack, a host is a rack of its own. */
        int rackMates(Host host, Host leaving) {
            int mates = 0;
            for (Host other : hosts) {
                if (other != host && other != leaving && host.rack != null && host.rack.equals(other.rack)) {
                    mates++;
                }
            }
            return mates;
        }

        int rackMates(Host host) {
            return rackMates(host, host);
        }

        /** Whether the replica can go there without coming closer to the others. */
        boolean mayMove(Host from, Host to) {
            return !hosts.contains(to) && rackMates(to, from) <= rackMates(from);
        }

        void move(Host from, Host to) {
            List<Host> next = new ArrayList<>(hosts);
            next.set(next.indexOf(from), to);
            place(next);
        }

        void add(Host host) {
            List<Host> next = new ArrayList<>(hosts);
            next.add(host);
            place(next);
        }

        void remove(Host host) {
            place(hosts.stream().filter(other -> other != host).toList());
        }

        void handTo(Host leader) {
            List<Host> next = new ArrayList<>(hosts);
            Collections.swap(next, 0, next.indexOf(leader));
            place(next);
        }

        void place(List<Host> next) {
            for (Host host : hosts) {
                if (!next.contains(host)) {
                    host.parts.remove(this);
                    host.count(this, -1);
                }
            }
            for (Host host : next) {
                if (!hosts.contains(host)) {
                    host.parts.add(this);
                    host.count(this, 1);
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
    final List<Part> parts;

    private final Map<Integer, Host> hosts = new TreeMap<>();
    private final Map<Integer, Plan.Load> loadsBefore = new HashMap<>();

    Draft(Layout layout) {
        layout.brokers().forEach(broker -> hosts.put(broker.id(), new Host(broker.id(), broker.rack(), true)));
        parts = layout.partitions().stream()
                .sorted(comparing((Layout.Partition partition) -> partition.id().topic())
                        .thenComparingInt(partition -> partition.id().partition()))
                .map(Part::new)
                .toList();
        Map<Integer, Integer> leading = new HashMap<>();
        for (Part part : parts) {
            part.place(part.before.replicas().stream()
                    .map(id -> hosts.computeIfAbsent(id, down -> new Host(down, null, false)))
                    .toList());
            leading.merge(part.before.leader(), 1, Integer::sum);
        }
        for (Host host : hosts.values()) {
            loadsBefore.put(host.id, new Plan.Load(host.replicas(), leading.getOrDefault(host.id, 0), host.bytes));
            // A sample should hold many topics. The seed is fixed, so that one layout always gives one plan.
            Collections.shuffle(host.parts, new Random(host.id));
        }
    }

    /** By id, those that are down included. */
    List<Host> hosts() {
        return List.copyOf(hosts.values());
    }

    @Nullable
    Host host(int id) {
        return hosts.get(id);
    }

    /** Partitions that have changed get their preferred leaders, and so do those that the test selects. */
    Plan toPlan(Predicate<Part> alsoElect) {
        List<Plan.Move> moves = new ArrayList<>();
        List<TopicPartition> elections = new ArrayList<>();
        Map<Integer, Integer> leading = new HashMap<>();
        for (Part part : parts) {
            Layout.Partition before = part.before;
            if (part.hasChanged()) {
                moves.add(new Plan.Move(before.id(), before.replicas(), part.replicas(), part.bytes));
            }
            boolean elect = part.hasChanged()
                    ? before.leader() != part.leader().id
                    : alsoElect.test(part) && before.awaitsPreferredLeader();
            if (elect) {
                elections.add(before.id());
            }
            leading.merge(elect ? part.leader().id : before.leader(), 1, Integer::sum);
        }
        List<Plan.BrokerChange> brokers = new ArrayList<>();
        for (Host host : hosts.values()) {
            var after = new Plan.Load(host.replicas(), leading.getOrDefault(host.id, 0), host.bytes);
            brokers.add(new Plan.BrokerChange(host.id, host.rack, loadsBefore.getOrDefault(host.id, after), after));
        }
        return new Plan(List.copyOf(moves), List.copyOf(elections), List.copyOf(brokers));
    }
}

package dev.klamm.admin.plan;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.klamm.admin.plan.Draft.Host;
import dev.klamm.admin.plan.Draft.Part;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Plans moves of replicas. One layout always gives one plan, or one {@link BadPlanException}.
 *
 * <p>In order of weight: a partition's replicas lie in different racks; brokers hold as many replicas as each other;
 * their bytes differ by no more than a tenth, as far as the sizes of partitions allow; and they lead as many
 * partitions, which takes no copying.
 */
public final class Planner {
    /** Whether a plan may bring replicas of a partition into one rack that were apart. */
    public enum Racks {
        KEEP_APART,
        MAY_SHARE
    }

    private Planner() {}

    /** Evens out the whole cluster. */
    public static Plan rebalance(Layout layout) {
        Draft draft = draft(layout);
        for (Host host : draft.hosts()) {
            if (!host.live) {
                throw new BadPlanException("Broker " + host.id + " holds replicas and is down. Start it or drain it.");
            }
        }
        var balancer = new Balancer(draft.hosts(), (part, host) -> true);
        draft.parts.forEach(balancer::separateRacks);
        balancer.evenReplicasAndBytes();
        balancer.evenLeaders(part -> true);
        return checked(draft, Racks.KEEP_APART, part -> true);
    }

    /** Moves every replica off some brokers, which may be down, and moves nothing else. */
    public static Plan drain(Layout layout, Set<Integer> brokerIds, Racks racks) {
        Draft draft = draft(layout);
        List<Host> leaving =
                brokerIds.stream().sorted().map(id -> known(draft, id)).toList();
        List<Host> staying = draft.hosts().stream()
                .filter(host -> host.live && !leaving.contains(host))
                .toList();
        if (staying.isEmpty()) {
            throw new BadPlanException("No broker would be left. Add one first.");
        }
        var balancer = new Balancer(staying, (part, host) -> !part.wasOn(host));
        for (Host host : leaving) {
            for (Part part : largestFirst(host.parts)) {
                if (part.hosts.containsAll(staying)) {
                    throw new BadPlanException(("%s has %d replicas, and too few brokers would be left: %d. "
                                    + "Add a broker, or give the topic fewer replicas.")
                            .formatted(part.before.id(), part.hosts.size(), staying.size()));
                }
                part.move(host, balancer.bestHost(part, host, Balancer.byLoad(part)));
            }
        }
        balancer.evenReplicasAndBytes();
        balancer.evenLeaders(Part::hasChanged);
        return checked(draft, racks, part -> false);
    }

    /** Adds or removes replicas until each partition of a topic has the count. None is copied that could stay. */
    public static Plan setReplicas(Layout layout, String topic, int count, Racks racks) {
        Draft draft = draft(layout);
        List<Host> live = draft.hosts().stream().filter(host -> host.live).toList();
        List<Part> parts =
                draft.parts.stream().filter(part -> part.topic().equals(topic)).toList();
        if (parts.isEmpty()) {
            throw new BadPlanException("There is no topic " + topic + ".");
        }
        if (count < 1 || count > live.size()) {
            throw new BadPlanException(
                    "A partition cannot have %d replicas: with the brokers that are up, it can have 1 to %d."
                            .formatted(count, live.size()));
        }
        var balancer = new Balancer(live, (part, host) -> !part.wasOn(host));
        for (Part part : largestFirst(parts)) {
            Comparator<Host> load =
                    comparingInt((Host host) -> host.replicasOfTopic(part)).thenComparing(Balancer.byLoad(part));
            while (part.hosts.size() < count) {
                part.add(balancer.bestHost(part, null, load));
            }
            while (part.hosts.size() > count) {
                part.remove(Collections.max(part.hosts, byDispensability(part).thenComparing(load)));
            }
        }
        balancer.evenReplicasAndBytes();
        balancer.evenLeaders(Part::hasChanged);
        return checked(draft, racks, part -> false);
    }

    /** Checks lists of replicas that someone else has chosen. */
    public static Plan assign(Layout layout, Map<TopicPartition, List<Integer>> targets, Racks racks) {
        Draft draft = draft(layout);
        Map<TopicPartition, Part> parts = new HashMap<>();
        draft.parts.forEach(part -> parts.put(part.before.id(), part));
        targets.forEach((id, replicas) -> {
            Part part = parts.get(id);
            if (part == null) {
                throw new BadPlanException("There is no partition " + id + ".");
            }
            if (replicas.isEmpty() || Set.copyOf(replicas).size() < replicas.size()) {
                throw new BadPlanException(
                        id + " cannot have the replicas " + replicas + ". Name one broker or more, each once.");
            }
            part.place(replicas.stream().map(broker -> known(draft, broker)).toList());
        });
        return checked(draft, racks, part -> targets.containsKey(part.before.id()));
    }

    static void refuseWhileMoving(Layout layout) {
        layout.partitions().stream()
                .filter(Layout.Partition::isMoving)
                .findFirst()
                .ifPresent(moving -> {
                    throw new BadPlanException("Replicas are being moved already, such as those of " + moving.id()
                            + ". Wait for the moves to end, or cancel them.");
                });
    }

    private static Draft draft(Layout layout) {
        refuseWhileMoving(layout);
        if (layout.brokers().isEmpty()) {
            throw new BadPlanException("No broker is up. Start one.");
        }
        return new Draft(layout);
    }

    private static Host known(Draft draft, int id) {
        Host host = draft.host(id);
        if (host == null) {
            throw new BadPlanException("There is no broker " + id + ". The brokers are "
                    + draft.hosts().stream().map(other -> other.id).toList() + ".");
        }
        return host;
    }

    private static List<Part> largestFirst(List<Part> parts) {
        List<Part> sorted = new ArrayList<>(parts);
        sorted.sort(comparingLong(part -> -part.bytes));
        return sorted;
    }

    /** The leader stays, since it is certain to hold every record. */
    private static Comparator<Host> byDispensability(Part part) {
        return comparing((Host host) -> host.id != part.before.leader())
                .thenComparing(host -> !host.live)
                .thenComparingInt(part::rackMates)
                .thenComparing(host -> !part.before.isr().contains(host.id));
    }

    private static Plan checked(Draft draft, Racks racks, Predicate<Part> alsoElect) {
        for (Part part : draft.parts) {
            if (part.hasChanged()) {
                checkCanEnd(part);
                if (racks == Racks.KEEP_APART) {
                    checkRacks(draft, part);
                }
            }
        }
        return draft.toPlan(alsoElect);
    }

    /** A move ends only once all of its replicas are in sync. */
    private static void checkCanEnd(Part part) {
        if (part.before.leader() < 0) {
            throw new BadPlanException(part.before.id() + " has no leader to copy from. Start one of the brokers "
                    + part.before.replicas() + ", or elect a leader uncleanly.");
        }
        for (Host host : part.hosts) {
            if (!host.live) {
                throw new BadPlanException("The move of " + part.before.id() + " would wait for broker " + host.id
                        + ", which is down. Start it or drain it.");
            }
        }
    }

    private static void checkRacks(Draft draft, Part part) {
        List<Host> before =
                part.before.replicas().stream().map(id -> known(draft, id)).toList();
        if (sharing(part.hosts) > sharing(before)) {
            throw new BadPlanException(
                    "The replicas of %s would lie in too few racks: %s in %s. Use a broker in another rack, or let replicas share racks."
                            .formatted(part.before.id(), part.replicas(), racksOf(part.hosts)),
                    true);
        }
    }

    private static long sharing(Collection<Host> hosts) {
        List<String> racks = racksOf(hosts);
        return racks.size() - racks.stream().distinct().count();
    }

    private static List<String> racksOf(Collection<Host> hosts) {
        return hosts.stream().map(host -> host.rack).filter(Objects::nonNull).toList();
    }
}

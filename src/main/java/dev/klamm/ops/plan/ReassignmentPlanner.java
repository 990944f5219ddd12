package dev.klamm.ops.plan;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.klamm.ops.plan.DraftLayout.DraftBroker;
import dev.klamm.ops.plan.DraftLayout.DraftPartition;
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
public final class ReassignmentPlanner {
    /** Whether a plan may bring replicas of a partition into one rack that were apart. */
    public enum Racks {
        KEEP_APART,
        MAY_SHARE
    }

    private ReassignmentPlanner() {}

    /** Evens out the whole cluster. */
    public static ReassignmentPlan rebalance(ClusterLayout layout) {
        DraftLayout draft = draft(layout);
        for (DraftBroker draftBroker : draft.hosts()) {
            if (!draftBroker.live) {
                throw new BadPlanException(
                        "Broker " + draftBroker.id + " holds replicas and is down. Start it or drain it.");
            }
        }
        var balancer = new ReplicaBalancer(draft.hosts(), (part, draftBroker) -> true);
        draft.parts.forEach(balancer::separateRacks);
        balancer.evenReplicasAndBytes();
        balancer.evenLeaders(part -> true);
        return checked(draft, Racks.KEEP_APART, part -> true);
    }

    /** Moves every replica off some brokers, which may be down, and moves nothing else. */
    public static ReassignmentPlan drain(ClusterLayout layout, Set<Integer> brokerIds, Racks racks) {
        DraftLayout draft = draft(layout);
        List<DraftBroker> leaving =
                brokerIds.stream().sorted().map(id -> known(draft, id)).toList();
        List<DraftBroker> staying = draft.hosts().stream()
                .filter(draftBroker -> draftBroker.live && !leaving.contains(draftBroker))
                .toList();
        if (staying.isEmpty()) {
            throw new BadPlanException("No broker would be left. Add one first.");
        }
        var balancer = new ReplicaBalancer(staying, (part, draftBroker) -> !part.wasOn(draftBroker));
        for (DraftBroker draftBroker : leaving) {
            for (DraftPartition part : largestFirst(draftBroker.parts)) {
                if (part.hosts.containsAll(staying)) {
                    throw new BadPlanException(("%s has %d replicas, and too few brokers would be left: %d. "
                                    + "Add a broker, or give the topic fewer replicas.")
                            .formatted(part.before.id(), part.hosts.size(), staying.size()));
                }
                part.move(draftBroker, balancer.bestHost(part, draftBroker, ReplicaBalancer.byLoad(part)));
            }
        }
        balancer.evenReplicasAndBytes();
        balancer.evenLeaders(DraftPartition::hasChanged);
        return checked(draft, racks, part -> false);
    }

    /** Adds or removes replicas until each partition of a topic has the count. None is copied that could stay. */
    public static ReassignmentPlan setReplicas(ClusterLayout layout, String topic, int count, Racks racks) {
        DraftLayout draft = draft(layout);
        List<DraftBroker> live =
                draft.hosts().stream().filter(draftBroker -> draftBroker.live).toList();
        List<DraftPartition> parts =
                draft.parts.stream().filter(part -> part.topic().equals(topic)).toList();
        if (parts.isEmpty()) {
            throw new BadPlanException("There is no topic " + topic + ".");
        }
        if (count < 1 || count > live.size()) {
            throw new BadPlanException(
                    "A partition cannot have %d replicas: with the brokers that are up, it can have 1 to %d."
                            .formatted(count, live.size()));
        }
        var balancer = new ReplicaBalancer(live, (part, draftBroker) -> !part.wasOn(draftBroker));
        for (DraftPartition part : largestFirst(parts)) {
            Comparator<DraftBroker> load = comparingInt((DraftBroker draftBroker) -> draftBroker.replicasOfTopic(part))
                    .thenComparing(ReplicaBalancer.byLoad(part));
            while (part.hosts.size() < count) {
                part.add(balancer.bestHost(part, null, load));
            }
            while (part.hosts.size() > count) {
                part.remove(Collections.max(part.hosts, byDispensability(part).thenComparing(load)));
            }
        }
        balancer.evenReplicasAndBytes();
        balancer.evenLeaders(DraftPartition::hasChanged);
        return checked(draft, racks, part -> false);
    }

    /** Checks lists of replicas that someone else has chosen. */
    public static ReassignmentPlan assign(
            ClusterLayout layout, Map<TopicPartition, List<Integer>> targets, Racks racks) {
        DraftLayout draft = draft(layout);
        Map<TopicPartition, DraftPartition> parts = new HashMap<>();
        draft.parts.forEach(part -> parts.put(part.before.id(), part));
        targets.forEach((id, replicas) -> {
            DraftPartition part = parts.get(id);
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

    static void refuseWhileMoving(ClusterLayout layout) {
        layout.partitions().stream()
                .filter(ClusterLayout.Partition::isMoving)
                .findFirst()
                .ifPresent(moving -> {
                    throw new BadPlanException("Replicas are being moved already, such as those of " + moving.id()
                            + ". Wait for the moves to end, or cancel them.");
                });
    }

    private static DraftLayout draft(ClusterLayout layout) {
        refuseWhileMoving(layout);
        if (layout.brokers().isEmpty()) {
            throw new BadPlanException("No broker is up. Start one.");
        }
        return new DraftLayout(layout);
    }

    private static DraftBroker known(DraftLayout draft, int id) {
        DraftBroker draftBroker = draft.host(id);
        if (draftBroker == null) {
            throw new BadPlanException("There is no broker " + id + ". The brokers are "
                    + draft.hosts().stream().map(other -> other.id).toList() + ".");
        }
        return draftBroker;
    }

    private static List<DraftPartition> largestFirst(List<DraftPartition> parts) {
        List<DraftPartition> sorted = new ArrayList<>(parts);
        sorted.sort(comparingLong(part -> -part.bytes));
        return sorted;
    }

    /** The leader stays, since it is certain to hold every record. */
    private static Comparator<DraftBroker> byDispensability(DraftPartition part) {
        return comparing((DraftBroker draftBroker) -> draftBroker.id != part.before.leader())
                .thenComparing(draftBroker -> !draftBroker.live)
                .thenComparingInt(part::rackMates)
                .thenComparing(draftBroker -> !part.before.isr().contains(draftBroker.id));
    }

    private static ReassignmentPlan checked(DraftLayout draft, Racks racks, Predicate<DraftPartition> alsoElect) {
        for (DraftPartition part : draft.parts) {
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
    private static void checkCanEnd(DraftPartition part) {
        if (part.before.leader() < 0) {
            throw new BadPlanException(part.before.id() + " has no leader to copy from. Start one of the brokers "
                    + part.before.replicas() + ", or elect a leader uncleanly.");
        }
        for (DraftBroker draftBroker : part.hosts) {
            if (!draftBroker.live) {
                throw new BadPlanException("The move of " + part.before.id() + " would wait for broker "
                        + draftBroker.id + ", which is down. Start it or drain it.");
            }
        }
    }

    private static void checkRacks(DraftLayout draft, DraftPartition part) {
        List<DraftBroker> before =
                part.before.replicas().stream().map(id -> known(draft, id)).toList();
        if (sharing(part.hosts) > sharing(before)) {
            throw new BadPlanException(
                    "The replicas of %s would lie in too few racks: %s in %s. Use a broker in another rack, or let replicas share racks."
                            .formatted(part.before.id(), part.replicas(), racksOf(part.hosts)),
                    true);
        }
    }

    private static long sharing(Collection<DraftBroker> hosts) {
        List<String> racks = racksOf(hosts);
        return racks.size() - racks.stream().distinct().count();
    }

    private static List<String> racksOf(Collection<DraftBroker> hosts) {
        return hosts.stream()
                .map(draftBroker -> draftBroker.rack)
                .filter(Objects::nonNull)
                .toList();
    }
}

package dev.klamm.ops.plan;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.klamm.ops.plan.DraftLayout.DraftBroker;
import dev.klamm.ops.plan.DraftLayout.DraftPartition;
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
 * Plans moves of replicas. It is deterministic: a layout always gives the same plan or {@link BadPlanException}.
 *
 * <p>The goals, in order of priority: a partition's replicas are in different racks; brokers hold equally many
 * replicas; their bytes differ by no more than a tenth, as far as the sizes of partitions allow; and they lead equally
 * many partitions, which takes no copying.
 */
public final class ReassignmentPlanner {
    /** Whether a plan may put replicas of a partition that were in different racks into the same rack. */
    public enum Racks {
        KEEP_APART,
        MAY_SHARE
    }

    private ReassignmentPlanner() {}

    /** Evens out the brokers that are not cordoned. */
    public static ReassignmentPlan rebalance(ClusterLayout layout) {
        DraftLayout draft = draft(layout);
        for (DraftBroker host : draft.hosts()) {
            if (!host.live) {
                throw new BadPlanException("Broker " + host.id + " holds replicas and is down. Start it or drain it.");
            }
        }
        if (draft.openHosts().isEmpty()) {
            throw new BadPlanException("Every broker is cordoned. Uncordon those that are to take replicas.");
        }
        var balancer = new ReplicaBalancer(draft.openHosts(), (part, host) -> true);
        draft.parts.forEach(balancer::separateRacks);
        balancer.evenReplicasAndBytes();
        balancer.evenLeaders(part -> true);
        return validatedPlan(draft, Racks.KEEP_APART, part -> true);
    }

    /** Moves every replica off some brokers, which may be down, cordons them, and moves nothing else. */
    public static ReassignmentPlan drain(ClusterLayout layout, Set<Integer> brokerIds, Racks racks) {
        DraftLayout draft = draft(layout);
        List<DraftBroker> leaving =
                brokerIds.stream().sorted().map(id -> requireBroker(draft, id)).toList();
        List<DraftBroker> staying = draft.openHosts().stream()
                .filter(host -> !leaving.contains(host))
                .toList();
        if (staying.isEmpty()) {
            throw new BadPlanException("No broker would be left. Add one first." + cordonHint(draft, leaving));
        }
        var balancer = new ReplicaBalancer(staying, (part, host) -> !part.wasOn(host));
        for (DraftBroker host : leaving) {
            for (DraftPartition part : largestFirst(host.parts)) {
                if (part.hosts.containsAll(staying)) {
                    throw new BadPlanException(("%s has %d replicas, and too few brokers would be left: %d. "
                                            + "Add a broker, or give the topic fewer replicas.")
                                    .formatted(part.before.id(), part.hosts.size(), staying.size())
                            + cordonHint(draft, leaving));
                }
                part.move(host, balancer.bestHost(part, host, ReplicaBalancer.byLoad(part)));
            }
        }
        balancer.evenReplicasAndBytes();
        balancer.evenLeaders(DraftPartition::hasChanged);
        return validatedPlan(draft, racks, part -> false)
                .cordoning(leaving.stream()
                        .filter(host -> !host.cordoned)
                        .map(host -> host.id)
                        .toList());
    }

    /** Adds or removes replicas until each partition of a topic has {@code count}. Existing replicas are not moved. */
    public static ReassignmentPlan setReplicas(ClusterLayout layout, String topic, int count, Racks racks) {
        DraftLayout draft = draft(layout);
        List<DraftBroker> live =
                draft.hosts().stream().filter(host -> host.live).toList();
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
        List<DraftBroker> open = draft.openHosts();
        var balancer = new ReplicaBalancer(open, (part, host) -> !part.wasOn(host));
        for (DraftPartition part : largestFirst(parts)) {
            Comparator<DraftBroker> load = comparingInt((DraftBroker host) -> host.replicasOfTopic(part))
                    .thenComparing(ReplicaBalancer.byLoad(part));
            while (part.hosts.size() < count) {
                if (part.hosts.containsAll(open)) {
                    throw new BadPlanException("Too few brokers are left to give " + part.before.id() + " " + count
                            + " replicas." + cordonHint(draft, List.of()));
                }
                part.add(balancer.bestHost(part, null, load));
            }
            while (part.hosts.size() > count) {
                part.remove(
                        Collections.max(part.hosts, byRemovalPreference(part).thenComparing(load)));
            }
        }
        balancer.evenReplicasAndBytes();
        balancer.evenLeaders(DraftPartition::hasChanged);
        return validatedPlan(draft, racks, part -> false);
    }

    /** Validates an assignment that the user wrote, and makes a plan of it. */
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
            part.place(replicas.stream()
                    .map(broker -> requireBroker(draft, broker))
                    .toList());
        });
        return validatedPlan(draft, racks, part -> targets.containsKey(part.before.id()));
    }

    private static void refuseWhileMoving(ClusterLayout layout) {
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

    private static String cordonHint(DraftLayout draft, List<DraftBroker> except) {
        List<Integer> ids = draft.hosts().stream()
                .filter(host -> host.cordoned && !except.contains(host))
                .map(host -> host.id)
                .toList();
        return ids.isEmpty()
                ? ""
                : " The brokers " + ids + " are cordoned, and take no replicas until you uncordon them.";
    }

    private static DraftBroker requireBroker(DraftLayout draft, int id) {
        DraftBroker host = draft.host(id);
        if (host == null) {
            throw new BadPlanException("There is no broker " + id + ". The brokers are "
                    + draft.hosts().stream().map(other -> other.id).toList() + ".");
        }
        return host;
    }

    private static List<DraftPartition> largestFirst(List<DraftPartition> parts) {
        return parts.stream().sorted(comparingLong(part -> -part.bytes)).toList();
    }

    /** Orders replicas so that the greatest is removed. The leader stays, as it is certain to hold every record. */
    private static Comparator<DraftBroker> byRemovalPreference(DraftPartition part) {
        return comparing((DraftBroker host) -> host.id != part.before.leader())
                .thenComparing(host -> !host.live)
                .thenComparingInt(part::rackMates)
                .thenComparing(host -> !part.before.isr().contains(host.id));
    }

    private static ReassignmentPlan validatedPlan(DraftLayout draft, Racks racks, Predicate<DraftPartition> alsoElect) {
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
        for (DraftBroker host : part.hosts) {
            if (!host.live) {
                throw new BadPlanException("The move of " + part.before.id() + " would wait for broker " + host.id
                        + ", which is down. Start it or drain it.");
            }
            if (host.cordoned && !part.wasOn(host)) {
                throw new BadPlanException(part.before.id() + " cannot move to broker " + host.id
                        + ", which is cordoned. Name another, or uncordon it.");
            }
        }
    }

    private static void checkRacks(DraftLayout draft, DraftPartition part) {
        List<DraftBroker> before = part.before.replicas().stream()
                .map(id -> requireBroker(draft, id))
                .toList();
        if (replicasSharingRacks(part.hosts) > replicasSharingRacks(before)) {
            throw new BadPlanException(
                    "The replicas of %s would lie in too few racks: %s in %s. Use a broker in another rack, or let replicas share racks."
                            .formatted(part.before.id(), part.replicas(), racksOf(part.hosts)),
                    true);
        }
    }

    private static long replicasSharingRacks(Collection<DraftBroker> hosts) {
        List<String> racks = racksOf(hosts);
        return racks.size() - racks.stream().distinct().count();
    }

    private static List<String> racksOf(Collection<DraftBroker> hosts) {
        return hosts.stream().map(host -> host.rack).filter(Objects::nonNull).toList();
    }
}

package dev.klamm.ops.plan;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.klamm.ops.plan.DraftLayout.DraftBroker;
import dev.klamm.ops.plan.DraftLayout.DraftPartition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Balances a draft layout over some brokers, always from the fullest to the emptiest, so that no replica is copied
 * needlessly. No step makes more replicas share a rack. Each step narrows a difference in load, so it terminates.
 * Only the replicas that {@code movable} selects may leave their brokers.
 */
record ReplicaBalancer(List<DraftBroker> hosts, BiPredicate<DraftPartition, DraftBroker> movable) {
    /** How many partitions are candidates for each move. More would plan slower and hardly better. */
    private static final int MAX_CANDIDATES = 64;
    /** Brokers whose bytes differ by less than this part of the mean count as even. */
    private static final double BYTE_TOLERANCE = 0.1;
    /** Smaller differences in size are ignored. A move must gain this much, and a tenth of the bytes that it copies. */
    private static final long WORTHWHILE_BYTES = 1 << 20;

    /** Sorts first the broker that should get the partition's next replica. */
    static Comparator<DraftBroker> byLoad(DraftPartition part) {
        return comparingInt(DraftBroker::replicas)
                .thenComparingInt(host -> host.replicasOfTopic(part))
                .thenComparingLong(host -> host.bytes);
    }

    /** Spreads a partition over as many racks as there are. */
    void separateRacks(DraftPartition part) {
        while (part.hosts.size() < hosts.size()) {
            DraftBroker from = Collections.max(
                    part.hosts,
                    Comparator.<DraftBroker>comparingInt(part::rackMates).thenComparing(byLoad(part)));
            if (part.rackMates(from) == 0) {
                return;
            }
            DraftBroker to = bestHost(part, from, byLoad(part));
            if (part.rackMates(to, from) >= part.rackMates(from)) {
                return;
            }
            part.move(from, to);
        }
    }

    /** The broker for a new replica: fewest replicas in its rack, then least load. Throws if all brokers have one. */
    DraftBroker bestHost(DraftPartition part, @Nullable DraftBroker leaving, Comparator<DraftBroker> load) {
        return hosts.stream()
                .filter(host -> !part.hosts.contains(host))
                .min(comparingInt((DraftBroker host) -> part.rackMates(host, leaving == null ? host : leaving))
                        .thenComparing(load))
                .orElseThrow();
    }

    void evenReplicasAndBytes() {
        long totalBytes = hosts.stream().mapToLong(host -> host.bytes).sum();
        long tolerance = (long) (BYTE_TOLERANCE * totalBytes / hosts.size());
        do {
            balanceBy(DraftBroker::replicas, 1, this::shiftReplica);
        } while (balanceBy(host -> host.bytes, Math.max(tolerance, WORTHWHILE_BYTES), this::shiftBytes));
    }

    /** Changes only the order of replicas, first in partitions that change anyway. */
    void evenLeaders(Predicate<DraftPartition> allowed) {
        balanceBy(
                host -> host.leaders, 1, (from, to) -> shiftLeader(from, to, allowed.and(DraftPartition::hasChanged)));
        balanceBy(host -> host.leaders, 1, (from, to) -> shiftLeader(from, to, allowed));
        boolean shifted;
        do {
            shifted =
                    fullestFirst(host -> host.leaders).stream().anyMatch(from -> shiftLeaderIndirectly(from, allowed));
        } while (shifted);
    }

    /** Shifts load until all brokers are within {@code maxDifference}, or none can shift. Returns whether any did. */
    private boolean balanceBy(
            ToLongFunction<DraftBroker> measure, long maxDifference, BiPredicate<DraftBroker, DraftBroker> shift) {
        int shifts = 0;
        int shiftsBefore;
        do {
            shiftsBefore = shifts;
            Map<DraftBroker, Set<DraftBroker>> failedTargets = new HashMap<>();
            while (shiftOnce(measure, maxDifference, shift, failedTargets)) {
                shifts++;
            }
        } while (shifts > shiftsBefore);
        return shifts > 0;
    }

    private boolean shiftOnce(
            ToLongFunction<DraftBroker> measure,
            long maxDifference,
            BiPredicate<DraftBroker, DraftBroker> shift,
            Map<DraftBroker, Set<DraftBroker>> failedTargets) {
        List<DraftBroker> order = fullestFirst(measure);
        for (DraftBroker from : order) {
            Set<DraftBroker> tried = failedTargets.computeIfAbsent(from, absent -> new HashSet<>());
            for (int i = order.size() - 1;
                    measure.applyAsLong(from) - measure.applyAsLong(order.get(i)) > maxDifference;
                    i--) {
                DraftBroker to = order.get(i);
                if (!tried.contains(to) && shift.test(from, to)) {
                    return true;
                }
                tried.add(to);
            }
        }
        return false;
    }

    private List<DraftBroker> fullestFirst(ToLongFunction<DraftBroker> measure) {
        List<DraftBroker> order = new ArrayList<>(hosts);
        order.sort(comparingLong(measure).thenComparingLong(host -> host.bytes).reversed());
        return order;
    }

    /** Moves the replica whose size best evens out the two brokers' bytes along with their counts. */
    private boolean shiftReplica(DraftBroker from, DraftBroker to) {
        List<DraftPartition> candidates = from.sample(MAX_CANDIDATES, part -> mayMove(part, from, to));
        if (candidates.isEmpty()) {
            return false;
        }
        long wantedBytes = (from.bytes - to.bytes) / (from.replicas() - to.replicas());
        Collections.min(
                        candidates,
                        Comparator.comparing((DraftPartition part) -> part.wasOn(from) && !part.wasOn(to))
                                .thenComparing(part -> from.replicasOfTopic(part) <= to.replicasOfTopic(part))
                                .thenComparingLong(part -> Math.abs(part.bytes - wantedBytes) / WORTHWHILE_BYTES)
                                .thenComparingInt(part -> to.replicasOfTopic(part) - from.replicasOfTopic(part)))
                .move(from, to);
        return true;
    }

    /** Moves a replica if {@code from} has more replicas than {@code to}, or else swaps it for the smallest there. */
    private boolean shiftBytes(DraftBroker from, DraftBroker to) {
        DraftPartition swapped = null;
        if (from.replicas() <= to.replicas()) {
            for (DraftPartition part : to.parts) {
                if ((swapped == null || part.bytes < swapped.bytes) && mayMove(part, to, from)) {
                    swapped = part;
                }
            }
            if (swapped == null) {
                return false;
            }
        }
        long swappedBytes = swapped == null ? 0 : swapped.bytes;
        DraftPartition best = null;
        long bestGain = WORTHWHILE_BYTES - 1;
        for (DraftPartition part : from.parts) {
            long shifted = part.bytes - swappedBytes;
            long gain = Math.min(shifted, from.bytes - to.bytes - shifted);
            if (gain > bestGain && gain >= (part.bytes + swappedBytes) / 10 && mayMove(part, from, to)) {
                best = part;
                bestGain = gain;
            }
        }
        if (best == null) {
            return false;
        }
        best.move(from, to);
        if (swapped != null) {
            swapped.move(to, from);
        }
        return true;
    }

    private boolean mayMove(DraftPartition part, DraftBroker from, DraftBroker to) {
        return part.mayMove(from, to) && movable.test(part, from);
    }

    private static boolean shiftLeader(DraftBroker from, DraftBroker to, Predicate<DraftPartition> allowed) {
        List<DraftPartition> found =
                from.sample(1, part -> part.leader() == from && part.hosts.contains(to) && allowed.test(part));
        found.forEach(part -> part.makePreferredLeader(to));
        return !found.isEmpty();
    }

    /** Moves a leadership between brokers that share no partition, along the shortest chain of brokers that do. */
    private boolean shiftLeaderIndirectly(DraftBroker from, Predicate<DraftPartition> allowed) {
        if (hosts.stream().allMatch(host -> host.leaders >= from.leaders - 1)) {
            return false;
        }
        Map<DraftBroker, DraftPartition> reachedBy = new HashMap<>();
        Queue<DraftBroker> frontier = new ArrayDeque<>(List.of(from));
        while (!frontier.isEmpty()) {
            DraftBroker host = frontier.remove();
            if (host.leaders < from.leaders - 1) {
                for (DraftPartition link = reachedBy.get(host); link != null; link = reachedBy.get(host)) {
                    DraftBroker giver = link.leader();
                    link.makePreferredLeader(host);
                    host = giver;
                }
                return true;
            }
            for (DraftPartition part : host.parts) {
                if (part.leader() == host && allowed.test(part)) {
                    for (DraftBroker next : part.hosts) {
                        if (next != from && next.live && reachedBy.putIfAbsent(next, part) == null) {
                            frontier.add(next);
                        }
                    }
                }
            }
        }
        return false;
    }
}

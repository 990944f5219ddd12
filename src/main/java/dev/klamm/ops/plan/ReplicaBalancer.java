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
 * Evens out a draft among some hosts, always from the fullest to the emptiest, so that no replica is copied that could
 * have stayed. No step brings a partition's racks closer. Each narrows a gap, which is why it ends.
 */
final class ReplicaBalancer {
    /** How many partitions compete for each move. More would plan slower and hardly better. */
    private static final int SAMPLE = 64;
    /** Brokers whose bytes differ by less than this part of the mean count as even. */
    private static final double BYTE_TOLERANCE = 0.1;
    /** A step must narrow a gap by this much, and by a tenth of what it copies. */
    private static final long WORTHWHILE_BYTES = 1 << 20;

    private final List<DraftBroker> hosts;
    private final BiPredicate<DraftPartition, DraftBroker> movable;

    /** Only the replicas that the test selects may leave their hosts. */
    ReplicaBalancer(List<DraftBroker> hosts, BiPredicate<DraftPartition, DraftBroker> movable) {
        this.hosts = hosts;
        this.movable = movable;
    }

    /** Of two brokers, the one that should rather get a replica of the partition is the lesser. */
    static Comparator<DraftBroker> byLoad(DraftPartition part) {
        return comparingInt(DraftBroker::replicas)
                .thenComparingInt(draftBroker -> draftBroker.replicasOfTopic(part))
                .thenComparingLong(draftBroker -> draftBroker.bytes);
    }

    /** Spreads a partition over as many racks as there are. */
    void separateRacks(DraftPartition part) {
        while (part.hosts.size() < hosts.size()) {
            DraftBroker from = Collections.max(
                    part.hosts,
                    comparingInt((DraftBroker draftBroker) -> part.rackMates(draftBroker))
                            .thenComparing(byLoad(part)));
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

    /** Where a new replica is farthest from those that stay. Some host must be without one. */
    DraftBroker bestHost(DraftPartition part, @Nullable DraftBroker leaving, Comparator<DraftBroker> load) {
        return hosts.stream()
                .filter(draftBroker -> !part.hosts.contains(draftBroker))
                .min(comparingInt((DraftBroker draftBroker) ->
                                part.rackMates(draftBroker, leaving == null ? draftBroker : leaving))
                        .thenComparing(load))
                .orElseThrow();
    }

    void evenReplicasAndBytes() {
        long totalBytes =
                hosts.stream().mapToLong(draftBroker -> draftBroker.bytes).sum();
        long tolerance = (long) (BYTE_TOLERANCE * totalBytes / hosts.size());
        do {
            even(DraftBroker::replicas, 1, this::shiftReplica);
        } while (even(draftBroker -> draftBroker.bytes, Math.max(tolerance, WORTHWHILE_BYTES), this::shiftBytes));
    }

    /** Changes only the order of replicas, first in partitions that change anyway. */
    void evenLeaders(Predicate<DraftPartition> allowed) {
        even(
                draftBroker -> draftBroker.leaders,
                1,
                (from, to) -> shiftLeader(from, to, allowed.and(DraftPartition::hasChanged)));
        even(draftBroker -> draftBroker.leaders, 1, (from, to) -> shiftLeader(from, to, allowed));
        boolean shifted;
        do {
            shifted = fullestFirst(draftBroker -> draftBroker.leaders).stream()
                    .anyMatch(from -> relayLeader(from, allowed));
        } while (shifted);
    }

    /** Shifts until no two hosts differ by more than the slack, or nothing can shift. Tells whether anything did. */
    private boolean even(ToLongFunction<DraftBroker> measure, long slack, BiPredicate<DraftBroker, DraftBroker> shift) {
        int shifts = 0;
        int shiftsBefore;
        do {
            shiftsBefore = shifts;
            Map<DraftBroker, Set<DraftBroker>> stuck = new HashMap<>();
            while (shiftOnce(measure, slack, shift, stuck)) {
                shifts++;
            }
        } while (shifts > shiftsBefore);
        return shifts > 0;
    }

    private boolean shiftOnce(
            ToLongFunction<DraftBroker> measure,
            long slack,
            BiPredicate<DraftBroker, DraftBroker> shift,
            Map<DraftBroker, Set<DraftBroker>> stuck) {
        List<DraftBroker> order = fullestFirst(measure);
        for (DraftBroker from : order) {
            Set<DraftBroker> tried = stuck.computeIfAbsent(from, absent -> new HashSet<>());
            for (int i = order.size() - 1; measure.applyAsLong(from) - measure.applyAsLong(order.get(i)) > slack; i--) {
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
        order.sort(comparingLong(measure)
                .thenComparingLong(draftBroker -> draftBroker.bytes)
                .reversed());
        return order;
    }

    /** Takes a replica of the size that would even out the two hosts' bytes along with their counts. */
    private boolean shiftReplica(DraftBroker from, DraftBroker to) {
        List<DraftPartition> candidates = from.sample(SAMPLE, part -> mayMove(part, from, to));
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

    /** Moves one replica if the counts stay as even as they are, and else trades it for the other host's smallest. */
    private boolean shiftBytes(DraftBroker from, DraftBroker to) {
        DraftPartition back = null;
        if (from.replicas() <= to.replicas()) {
            for (DraftPartition part : to.parts) {
                if ((back == null || part.bytes < back.bytes) && mayMove(part, to, from)) {
                    back = part;
                }
            }
            if (back == null) {
                return false;
            }
        }
        long backBytes = back == null ? 0 : back.bytes;
        DraftPartition best = null;
        long bestGain = WORTHWHILE_BYTES - 1;
        for (DraftPartition part : from.parts) {
            long shifted = part.bytes - backBytes;
            long gain = Math.min(shifted, from.bytes - to.bytes - shifted);
            if (gain > bestGain && gain >= (part.bytes + backBytes) / 10 && mayMove(part, from, to)) {
                best = part;
                bestGain = gain;
            }
        }
        if (best == null) {
            return false;
        }
        best.move(from, to);
        if (back != null) {
            back.move(to, from);
        }
        return true;
    }

    private boolean mayMove(DraftPartition part, DraftBroker from, DraftBroker to) {
        return part.mayMove(from, to) && movable.test(part, from);
    }

    private static boolean shiftLeader(DraftBroker from, DraftBroker to, Predicate<DraftPartition> allowed) {
        List<DraftPartition> found =
                from.sample(1, part -> part.leader() == from && part.hosts.contains(to) && allowed.test(part));
        found.forEach(part -> part.handTo(to));
        return !found.isEmpty();
    }

    /** Two hosts that share no partition can still pass on a leadership, along the shortest chain of others. */
    private boolean relayLeader(DraftBroker from, Predicate<DraftPartition> allowed) {
        if (hosts.stream().allMatch(draftBroker -> draftBroker.leaders >= from.leaders - 1)) {
            return false;
        }
        Map<DraftBroker, DraftPartition> reachedBy = new HashMap<>();
        Queue<DraftBroker> frontier = new ArrayDeque<>(List.of(from));
        while (!frontier.isEmpty()) {
            DraftBroker draftBroker = frontier.remove();
            if (draftBroker.leaders < from.leaders - 1) {
                for (DraftPartition link = reachedBy.get(draftBroker);
                        link != null;
                        link = reachedBy.get(draftBroker)) {
                    DraftBroker giver = link.leader();
                    link.handTo(draftBroker);
                    draftBroker = giver;
                }
                return true;
            }
            for (DraftPartition part : draftBroker.parts) {
                if (part.leader() == draftBroker && allowed.test(part)) {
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

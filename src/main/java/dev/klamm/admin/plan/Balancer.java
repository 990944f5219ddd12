package dev.klamm.admin.plan;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.klamm.admin.plan.Draft.Host;
import dev.klamm.admin.plan.Draft.Part;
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
final class Balancer {
    /** How many partitions compete for each move. More would plan slower and hardly better. */
    private static final int SAMPLE = 64;
    /** Brokers whose bytes differ by less than this part of the mean count as even. */
    private static final double BYTE_TOLERANCE = 0.1;
    /** A step must narrow a gap by this much, and by a tenth of what it copies. */
    private static final long WORTHWHILE_BYTES = 1 << 20;

    private final List<Host> hosts;
    private final BiPredicate<Part, Host> movable;

    /** Only the replicas that the test selects may leave their hosts. */
    Balancer(List<Host> hosts, BiPredicate<Part, Host> movable) {
        this.hosts = hosts;
        this.movable = movable;
    }

    /** Of two brokers, the one that should rather get a replica of the partition is the lesser. */
    static Comparator<Host> byLoad(Part part) {
        return comparingInt(Host::replicas)
                .thenComparingInt(host -> host.replicasOfTopic(part))
                .thenComparingLong(host -> host.bytes);
    }

    /** Spreads a partition over as many racks as there are. */
    void separateRacks(Part part) {
        while (part.hosts.size() < hosts.size()) {
            Host from = Collections.max(
                    part.hosts,
                    comparingInt((Host host) -> part.rackMates(host)).thenComparing(byLoad(part)));
            if (part.rackMates(from) == 0) {
                return;
            }
            Host to = bestHost(part, from, byLoad(part));
            if (part.rackMates(to, from) >= part.rackMates(from)) {
                return;
            }
            part.move(from, to);
        }
    }

    /** Where a new replica is farthest from those that stay. Some host must be without one. */
    Host bestHost(Part part, @Nullable Host leaving, Comparator<Host> load) {
        return hosts.stream()
                .filter(host -> !part.hosts.contains(host))
                .min(comparingInt((Host host) -> part.rackMates(host, leaving == null ? host : leaving))
                        .thenComparing(load))
                .orElseThrow();
    }

    void evenReplicasAndBytes() {
        long totalBytes = hosts.stream().mapToLong(host -> host.bytes).sum();
        long tolerance = (long) (BYTE_TOLERANCE * totalBytes / hosts.size());
        do {
            even(Host::replicas, 1, this::shiftReplica);
        } while (even(host -> host.bytes, Math.max(tolerance, WORTHWHILE_BYTES), this::shiftBytes));
    }

    /** Changes only the order of replicas, first in partitions that change anyway. */
    void evenLeaders(Predicate<Part> allowed) {
        even(host -> host.leaders, 1, (from, to) -> shiftLeader(from, to, allowed.and(Part::hasChanged)));
        even(host -> host.leaders, 1, (from, to) -> shiftLeader(from, to, allowed));
        boolean shifted;
        do {
            shifted = fullestFirst(host -> host.leaders).stream().anyMatch(from -> relayLeader(from, allowed));
        } while (shifted);
    }

    /** Shifts until no two hosts differ by more than the slack, or nothing can shift. Tells whether anything did. */
    private boolean even(ToLongFunction<Host> measure, long slack, BiPredicate<Host, Host> shift) {
        int shifts = 0;
        int shiftsBefore;
        do {
            shiftsBefore = shifts;
            Map<Host, Set<Host>> stuck = new HashMap<>();
            while (shiftOnce(measure, slack, shift, stuck)) {
                shifts++;
            }
        } while (shifts > shiftsBefore);
        return shifts > 0;
    }

    private boolean shiftOnce(
            ToLongFunction<Host> measure, long slack, BiPredicate<Host, Host> shift, Map<Host, Set<Host>> stuck) {
        List<Host> order = fullestFirst(measure);
        for (Host from : order) {
            Set<Host> tried = stuck.computeIfAbsent(from, absent -> new HashSet<>());
            for (int i = order.size() - 1; measure.applyAsLong(from) - measure.applyAsLong(order.get(i)) > slack; i--) {
                Host to = order.get(i);
                if (!tried.contains(to) && shift.test(from, to)) {
                    return true;
                }
                tried.add(to);
            }
        }
        return false;
    }

    private List<Host> fullestFirst(ToLongFunction<Host> measure) {
        List<Host> order = new ArrayList<>(hosts);
        order.sort(comparingLong(measure).thenComparingLong(host -> host.bytes).reversed());
        return order;
    }

    /** Takes a replica of the size that would even out the two hosts' bytes along with their counts. */
    private boolean shiftReplica(Host from, Host to) {
        List<Part> candidates = from.sample(SAMPLE, part -> mayMove(part, from, to));
        if (candidates.isEmpty()) {
            return false;
        }
        long wantedBytes = (from.bytes - to.bytes) / (from.replicas() - to.replicas());
        Collections.min(
                        candidates,
                        Comparator.comparing((Part part) -> part.wasOn(from) && !part.wasOn(to))
                                .thenComparing(part -> from.replicasOfTopic(part) <= to.replicasOfTopic(part))
                                .thenComparingLong(part -> Math.abs(part.bytes - wantedBytes) / WORTHWHILE_BYTES)
                                .thenComparingInt(part -> to.replicasOfTopic(part) - from.replicasOfTopic(part)))
                .move(from, to);
        return true;
    }

    /** Moves one replica if the counts stay as even as they are, and else trades it for the other host's smallest. */
    private boolean shiftBytes(Host from, Host to) {
        Part back = null;
        if (from.replicas() <= to.replicas()) {
            for (Part part : to.parts) {
                if ((back == null || part.bytes < back.bytes) && mayMove(part, to, from)) {
                    back = part;
                }
            }
            if (back == null) {
                return false;
            }
        }
        long backBytes = back == null ? 0 : back.bytes;
        Part best = null;
        long bestGain = WORTHWHILE_BYTES - 1;
        for (Part part : from.parts) {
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

    private boolean mayMove(Part part, Host from, Host to) {
        return part.mayMove(from, to) && movable.test(part, from);
    }

    private static boolean shiftLeader(Host from, Host to, Predicate<Part> allowed) {
        List<Part> found =
                from.sample(1, part -> part.leader() == from && part.hosts.contains(to) && allowed.test(part));
        found.forEach(part -> part.handTo(to));
        return !found.isEmpty();
    }

    /** Two hosts that share no partition can still pass on a leadership, along the shortest chain of others. */
    private boolean relayLeader(Host from, Predicate<Part> allowed) {
        if (hosts.stream().allMatch(host -> host.leaders >= from.leaders - 1)) {
            return false;
        }
        Map<Host, Part> reachedBy = new HashMap<>();
        Queue<Host> frontier = new ArrayDeque<>(List.of(from));
        while (!frontier.isEmpty()) {
            Host host = frontier.remove();
            if (host.leaders < from.leaders - 1) {
                for (Part link = reachedBy.get(host); link != null; link = reachedBy.get(host)) {
                    Host giver = link.leader();
                    link.handTo(host);
                    host = giver;
                }
                return true;
            }
            for (Part part : host.parts) {
                if (part.leader() == host && allowed.test(part)) {
                    for (Host next : part.hosts) {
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

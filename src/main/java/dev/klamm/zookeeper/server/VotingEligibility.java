package dev.klamm.zookeeper.server;

import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.server.MemberStatusResult.Unreachable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Decides how a member that is empty or has just started may take part in the next election, and which leaders a member
 * may follow.
 *
 * <p>An empty member may have acknowledged writes before it lost its disk. Its vote could then elect a member that
 * lacks them. So it votes only if every other member has reported, since it became empty, that the ensemble holds no
 * write. That is decided anew for each election and never stored, so a crash leaves nothing half done: before the first
 * write the same statuses come again, and after it a majority has synchronized and may vote anyway.
 */
sealed interface VotingEligibility {
    /** Vote, and perhaps lead: no member has any data. */
    record Bootstrap() implements VotingEligibility {}

    /** Vote, but follow only a leader that has the data of {@code lone}, a former standalone server. */
    record Extend(Status lone) implements VotingEligibility {}

    /** Do not vote, and follow the leader that the others have. */
    record Copy() implements VotingEligibility {}

    record Wait(String reason) implements VotingEligibility {}

    /** {@code others} holds every other member's status by its id, requested anew for this decision. */
    static VotingEligibility ofEmptyMember(Status own, Map<Integer, MemberStatusResult> others) {
        int majority = (others.size() + 1) / 2 + 1;
        List<Status> all = new ArrayList<>(List.of(own));
        all.addAll(statusesIn(others));
        List<Status> serving =
                all.stream().filter(each -> each.activity() == Activity.SERVING).toList();
        if (serving.size() >= majority) {
            return serving.size() < others.size() && countByTheirLists(serving)
                    ? new Wait("Members of an earlier release may not count it as one of them. Upgrade them first, or"
                            + " start all others. " + describe(others))
                    : new Copy();
        }
        Optional<Status> lone = all.stream().filter(Status::lone).max(Comparator.comparingLong(Status::zxid));
        boolean noEnsembleWrites = all.stream()
                .allMatch(each -> lone.map(origin -> addsNothingTo(origin, each))
                        .orElse(each.blank() && each.boundTo().isEmpty()));
        if (noEnsembleWrites && all.size() > others.size() && all.stream().allMatch(VotingEligibility::isElecting)) {
            return lone.<VotingEligibility>map(Extend::new).orElseGet(Bootstrap::new);
        }
        String rule = noEnsembleWrites
                ? "An ensemble is founded only once all of its members are there."
                : "It copies the data once " + majority
                        + " members that have it are serving (if they are lost for good, see docs/cluster.md, or"
                        + " stop all brokers and run klamm restore for each).";
        return new Wait(rule + " " + describe(others));
    }

    /**
     * Why a member that has just started with data should not vote yet, if there is a reason. Its data may be an older
     * copy, which together with a member that had been down would elect a leader that lacks committed changes.
     *
     * @param confirmed the confirmed metadata counter in its broker's log directories
     * @param hasWaited whether members that were started with it have had time to appear
     */
    static Optional<String> reasonToAwaitAll(
            int ownId, Status own, long confirmed, Map<Integer, MemberStatusResult> others, boolean hasWaited) {
        List<Status> present = statusesIn(others);
        if (others.values().stream().noneMatch(Unreachable.class::isInstance)
                || present.stream().anyMatch(each -> each.activity() == Activity.SERVING)) {
            return Optional.empty();
        }
        // The highest value of this broker's counter that a crash can explain: ZooKeeper is then one ahead of the
        // disks. If another member has a higher one, this member's disks were restored from an older copy.
        long highestPlausibleCounter = Math.max(confirmed, own.counters().getOrDefault(ownId, 0L)) + 1;
        if (confirmed > 0
                && present.stream()
                        .anyMatch(each -> each.counters().getOrDefault(ownId, 0L) > highestPlausibleCounter)) {
            return Optional.of("has an older copy of its data, and votes only once all members are there (if one is"
                    + " lost for good, see docs/cluster.md). " + describe(others));
        }
        return hasWaited || present.stream().anyMatch(each -> each.activity() != Activity.STARTING)
                ? Optional.empty()
                : Optional.of("waits a moment for all members, any of which may have the newest data.");
    }

    /** The members that should not lead, since another member has a higher zxid in the same cluster. */
    static List<Integer> behind(Status own, Map<Integer, MemberStatusResult> others) {
        List<Status> all = new ArrayList<>(statusesIn(others));
        all.add(own);
        if (!all.stream().allMatch(VotingEligibility::isElecting)) {
            return List.of();
        }
        return others.keySet().stream()
                .filter(id -> others.get(id) instanceof Status member
                        && all.stream()
                                .anyMatch(each -> each.zxid() > member.zxid()
                                        && each.clusterId().equals(member.clusterId())))
                .toList();
    }

    /** Why a member with this status must not take a leader's data, if there is a reason. */
    static Optional<String> objection(Status follower, Status leader) {
        if (follower.boundTo().isPresent() && !follower.boundTo().equals(leader.clusterId())) {
            return Optional.of("it holds "
                    + leader.clusterId().map(id -> "cluster " + id).orElse("no cluster") + ", and not cluster "
                    + follower.boundTo().get());
        }
        return follower.lone() && leader.blank()
                ? Optional.of("it lacks the data of the member that was a lone broker")
                : Optional.empty();
    }

    /**
     * Whether the leader lacks a committed change that this member holds, as when its majority includes an older copy
     * of a disk. The member's own counter may be uncommitted; the counter on its broker's disks is always committed.
     */
    static boolean lacksCommittedChanges(Status leader, int memberId, Status member, long confirmed) {
        long committed = Math.min(member.counters().getOrDefault(memberId, 0L), confirmed);
        return leader.counters().getOrDefault(memberId, committed) < committed;
    }

    /**
     * Such members may have a shorter list than this one. Their majorities overlap those of a list with one more
     * member, but not those of a list with two more.
     */
    private static boolean countByTheirLists(List<Status> serving) {
        return serving.stream().anyMatch(Status::isOfEarlierRelease)
                && serving.stream()
                        .allMatch(each -> each.participation()
                                .flatMap(Participation::membership)
                                .isEmpty());
    }

    private static List<Status> statusesIn(Map<Integer, MemberStatusResult> results) {
        return results.values().stream()
                .filter(Status.class::isInstance)
                .map(Status.class::cast)
                .toList();
    }

    private static boolean isElecting(Status member) {
        return member.activity() == Activity.ELECTING || member.activity() == Activity.STARTING;
    }

    private static String describe(Map<Integer, MemberStatusResult> results) {
        return results.entrySet().stream()
                .map(other -> "Member " + other.getKey() + " " + describe(other.getValue()) + ".")
                .collect(Collectors.joining(" "));
    }

    private static boolean addsNothingTo(Status lone, Status other) {
        return (other.boundTo().isEmpty() || other.boundTo().equals(lone.clusterId()))
                && (other.blank() || (other.clusterId().equals(lone.clusterId()) && other.zxid() <= lone.zxid()));
    }

    private static String describe(MemberStatusResult result) {
        if (result instanceof Unreachable unreachable) {
            return "does not answer (" + unreachable.reason() + ")";
        }
        if (!(result instanceof Status status)) {
            return "is not serving, and gives no status (it may run Klamm 0.1, or other zookeeper.ssl settings)";
        }
        if (status.activity() == Activity.SYNCHRONIZING) {
            return "is synchronizing";
        }
        if (status.blank()) {
            return "is empty"
                    + status.boundTo().map(id -> ", with logs of cluster " + id).orElse("");
        }
        return (status.activity() == Activity.SERVING ? "serves " : "has ")
                + status.clusterId().map(id -> "cluster " + id).orElse("data");
    }
}

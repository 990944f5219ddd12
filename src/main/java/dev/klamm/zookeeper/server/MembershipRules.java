package dev.klamm.zookeeper.server;

import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides from the servers' statuses which membership holds. */
final class MembershipRules {
    /** The order of ZooKeeper's election. */
    private static final Comparator<Status> BY_HISTORY = Comparator.<Status>comparingLong(
                    status -> status.participation().map(Participation::epoch).orElse(0L))
            .thenComparingLong(Status::zxid);

    private MembershipRules() {}

    /** The membership to vote and follow under, if another server of this cluster knows better than this one. */
    static Optional<EnsembleMembership> laterThan(Status own, Collection<MemberStatusResult> others) {
        return latestOf(statusesIn(others)
                .filter(other -> VotingEligibility.objection(own, other).isEmpty())
                .filter(other -> isServing(other) || BY_HISTORY.compare(other, own) > 0));
    }

    /** The membership as far as these servers know it. */
    static Optional<EnsembleMembership> latestAmong(Collection<MemberStatusResult> results) {
        return latestOf(statusesIn(results));
    }

    static Optional<Integer> leaderAmong(Collection<MemberStatusResult> results) {
        return statusesIn(results)
                .filter(MembershipRules::isServing)
                .max(BY_HISTORY)
                .flatMap(Status::participation)
                .map(Participation::leaderId);
    }

    /** Why this server must not follow the winner of an election, if the membership gives a reason. */
    static Optional<String> objection(EnsembleMember self, EnsembleMembership own, MemberStatusResult leader) {
        Optional<Participation> its = leader instanceof Status status ? status.participation() : Optional.empty();
        if (its.isEmpty() && own.version() > 0) {
            return Optional.of("it runs a release that counts votes by its own list, and the members have changed");
        }
        return its.flatMap(Participation::membership)
                .filter(membership -> membership.hasReplaced(self))
                .map(membership -> "another server has this one's id now");
    }

    /**
     * A server that does not serve counts only if it may win the next election. Otherwise a leader that had only logged
     * its own removal would keep all others from leading.
     */
    private static Optional<EnsembleMembership> latestOf(Stream<Status> statuses) {
        return statuses.filter(status -> status.participation()
                        .flatMap(its -> its.membership().filter(known -> isServing(status) || known.counts(its.self())))
                        .isPresent())
                .max(Comparator.comparing(MembershipRules::isServing).thenComparing(BY_HISTORY))
                .flatMap(Status::participation)
                .flatMap(Participation::membership);
    }

    private static Stream<Status> statusesIn(Collection<MemberStatusResult> results) {
        return results.stream().filter(Status.class::isInstance).map(Status.class::cast);
    }

    private static boolean isServing(Status status) {
        return status.activity() == Activity.SERVING;
    }
}

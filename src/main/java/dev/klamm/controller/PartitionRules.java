package dev.klamm.controller;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.PartitionStateZnode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * What a partition's state should be, given what it is and how its replicas are. The rules look at facts, not at the
 * events that led to them, so a controller that takes over half way reaches the same answer.
 */
final class PartitionRules {
    /** The state of a partition that has never had a leader. */
    static final PartitionStateZnode NEW = new PartitionStateZnode(
            0, NO_LEADER, -1, List.of(), false, List.of(), List.of(), 1, BrokerIdentity.NO_EPOCH);

    /** Why a leader is being chosen. */
    enum Occasion {
        /** A sound leader stays. */
        NECESSITY,
        /** A sound leader gives way to the preferred replica, if that is in sync. */
        BALANCE,
        /** An operator accepts the loss of records, rather than wait for the replicas that hold them. */
        UNCLEAN
    }

    private PartitionRules() {}

    /** Empty if the state is as it should be. Any new state has a new leader epoch, or Kafka would ignore it. */
    static Optional<PartitionStateZnode> next(PartitionStateZnode state, ReplicaFacts facts, Occasion occasion) {
        if (state.equals(NEW)) {
            return first(facts);
        }
        Membership trusted = Membership.trustedIn(state, facts);
        int leader = cleanLeader(state.leader(), trusted, facts, occasion);
        if (leader == NO_LEADER && trusted.trusted().isEmpty()) {
            leader = mostComplete(trusted.lastKnown(), state, facts);
        }
        Membership members;
        if (leader != NO_LEADER) {
            members = under(leader, trusted, facts);
        } else {
            leader = occasion == Occasion.UNCLEAN || facts.allowsUncleanElection()
                    ? uncleanLeader(trusted, state, facts)
                    : NO_LEADER;
            // With no leader nothing more is committed, so all who were in sync stay so, alive or not. An unclean
            // leader starts a new history, in which nobody else has a part.
            members = leader == NO_LEADER ? trusted : new Membership(List.of(leader), List.of(), List.of());
        }
        boolean sameLeader = leader == state.leader();
        if (sameLeader
                && facts.brokerEpoch(leader) == state.leaderBrokerEpoch()
                && facts.minIsr() == state.eligibleMinIsr()
                && members.isAsIn(state)) {
            return Optional.empty();
        }
        return Optional.of(
                members.ledBy(leader, state.leaderEpoch() + 1, sameLeader && state.leaderRecovering(), facts));
    }

    /** Whether this change chose a leader that was not known to hold every committed record. */
    static boolean isUnclean(PartitionStateZnode before, PartitionStateZnode after) {
        int leader = after.leader();
        List<Integer> trusted = Ids.union(before.isr(), before.eligible());
        return leader != NO_LEADER && !before.equals(NEW) && !trusted.contains(leader);
    }

    private static Optional<PartitionStateZnode> first(ReplicaFacts facts) {
        List<Integer> isr = Ids.where(facts.replicas(), id -> facts.stateOf(id).staysInSync());
        // There are no records to lose yet, so a broker that has not answered its first ping will do.
        return isr.isEmpty()
                ? Optional.empty()
                : Optional.of(new Membership(isr, List.of(), List.of()).ledBy(isr.get(0), 0, false, facts));
    }

    private static int cleanLeader(int current, Membership members, ReplicaFacts facts, Occasion occasion) {
        ReplicaState incumbent = members.isr().contains(current) ? facts.stateOf(current) : ReplicaState.OFFLINE;
        if (incumbent.staysInSync() && occasion != Occasion.BALANCE) {
            return current;
        }
        int successor = firstOnline(members.isr(), facts);
        if (incumbent.staysInSync()) {
            return successor == facts.replicas().get(0) ? successor : current;
        }
        if (successor != NO_LEADER) {
            return successor;
        }
        // The last in-sync replica leads for as long as it is registered: the suspicion may be wrong.
        return incumbent != ReplicaState.OFFLINE ? current : firstOnline(members.eligible(), facts);
    }

    private static int firstOnline(List<Integer> candidates, ReplicaFacts facts) {
        for (int replica : facts.replicas()) {
            if (candidates.contains(replica) && facts.stateOf(replica) == ReplicaState.ONLINE) {
                return replica;
            }
        }
        return NO_LEADER;
    }

    /** A mere suspicion never costs records, so all trusted replicas must be truly offline. */
    private static int uncleanLeader(Membership members, PartitionStateZnode state, ReplicaFacts facts) {
        if (members.trusted().stream().anyMatch(id -> facts.stateOf(id) != ReplicaState.OFFLINE)) {
            return NO_LEADER;
        }
        return mostComplete(Ids.where(facts.replicas(), id -> facts.stateOf(id).staysInSync()), state, facts);
    }

    /** Waits for every candidate, since any of them may be the only one that still has a record. */
    private static int mostComplete(List<Integer> among, PartitionStateZnode state, ReplicaFacts facts) {
        List<Integer> candidates = Ids.where(facts.replicas(), among::contains);
        if (candidates.isEmpty() || candidates.stream().anyMatch(id -> facts.stateOf(id) != ReplicaState.ONLINE)) {
            return NO_LEADER;
        }
        if (candidates.size() == 1) {
            return candidates.get(0);
        }
        // Logs are compared only once they stand still, and once no pending mark could undo the outcome.
        if (state.leader() != NO_LEADER || candidates.stream().anyMatch(facts::isUntrusted)) {
            return NO_LEADER;
        }
        List<LogEnd> ends = new ArrayList<>();
        for (int candidate : candidates) {
            Optional.ofNullable(facts.logEnd(candidate)).ifPresent(ends::add);
        }
        return ends.size() < candidates.size() ? NO_LEADER : candidates.get(ends.indexOf(Collections.max(ends)));
    }

    private static Membership under(int leader, Membership members, ReplicaFacts facts) {
        if (!members.isr().contains(leader)) {
            return members.withIsr(List.of(leader), facts.minIsr());
        }
        if (!facts.stateOf(leader).isWorking()) {
            // A leader that may be dead gains nothing from a smaller ISR, and its successors would be forgotten.
            return members;
        }
        List<Integer> isr =
                Ids.where(members.isr(), id -> id == leader || facts.stateOf(id).staysInSync());
        return members.withIsr(isr, facts.minIsr());
    }
}

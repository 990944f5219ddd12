package dev.klamm.controller.rules;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import java.util.List;
import java.util.Optional;

/**
 * What a partition's state should be, given what it is and how its replicas are. The rules look at facts, not at the
 * events that led to them, so a controller that takes over half way reaches the same answer.
 */
public final class PartitionRules {
    /** The state of a partition that has never had a leader. */
    public static final PartitionStateZnode NEW = new PartitionStateZnode(
            0, NO_LEADER, -1, List.of(), false, List.of(), List.of(), List.of(), 1, BrokerIdentity.NO_EPOCH, 0);

    /** One disk may be an older copy of itself with no sign of it. The longer log of two is then the complete one. */
    private static final int ENOUGH_WITNESSES = 2;

    /** Why a leader is being chosen. */
    public enum ElectionKind {
        /** A sound leader stays. */
        IF_NEEDED,
        /** A sound leader gives way to the preferred replica, if that is in sync. */
        PREFERRED,
        /** An operator accepts the loss of records, rather than wait for the replicas that hold them. */
        UNCLEAN
    }

    private PartitionRules() {}

    /** Empty if the state is as it should be. Any new state has a new leader epoch, or Kafka would ignore it. */
    public static Optional<PartitionStateZnode> next(
            PartitionStateZnode state, ReplicaFacts facts, ElectionKind electionKind) {
        if (state.equals(NEW)) {
            return first(facts);
        }
        IsrAndElr trusted = IsrAndElr.trustedIn(state, facts);
        int leader = cleanLeader(state.leader(), trusted, facts, electionKind);
        boolean proven = true;
        if (leader == NO_LEADER) {
            leader = comparedLeader(trusted, state, facts);
            proven = leader == NO_LEADER || witnesses(trusted, facts).size() >= ENOUGH_WITNESSES;
        }
        // With no leader nothing more is committed, so all who were in sync stay so, alive or not.
        IsrAndElr members = leader == NO_LEADER ? trusted : under(leader, trusted.confirming(leader), facts);
        if (leader == NO_LEADER && (electionKind == ElectionKind.UNCLEAN || facts.allowsUncleanElection())) {
            leader = uncleanLeader(trusted, state, facts);
            if (leader != NO_LEADER) {
                // An unclean leader starts a new history, in which nobody else has a part.
                members = IsrAndElr.of(List.of(leader));
                proven = false;
            }
        }
        boolean sameLeader = leader == state.leader();
        if (sameLeader
                && facts.brokerEpoch(leader) == state.leaderBrokerEpoch()
                && facts.minIsr() == state.eligibleMinIsr()
                && members.isAsIn(state)) {
            return Optional.empty();
        }
        int leaderEpoch = state.leaderEpoch() + 1;
        return Optional.of(members.ledBy(
                leader,
                leaderEpoch,
                sameLeader && state.leaderRecovering(),
                proven ? state.uncleanEpoch() : leaderEpoch,
                facts));
    }

    /** Whether this change chose a leader that was not known to hold every committed record. */
    public static boolean isUnclean(PartitionStateZnode before, PartitionStateZnode after) {
        int leader = after.leader();
        List<Integer> trusted = BrokerIds.union(before.isr(), before.eligible());
        return leader != NO_LEADER && !before.equals(NEW) && !trusted.contains(leader);
    }

    private static Optional<PartitionStateZnode> first(ReplicaFacts facts) {
        List<Integer> isr =
                BrokerIds.where(facts.replicas(), id -> facts.stateOf(id).staysInSync());
        // There are no records to lose yet, so a broker that has not answered its first ping will do.
        return isr.isEmpty() ? Optional.empty() : Optional.of(IsrAndElr.of(isr).ledBy(isr.get(0), 0, false, 0, facts));
    }

    private static int cleanLeader(int current, IsrAndElr members, ReplicaFacts facts, ElectionKind electionKind) {
        List<Integer> isr = members.unrestarted(members.isr());
        ReplicaState incumbent = isr.contains(current) ? facts.stateOf(current) : ReplicaState.OFFLINE;
        if (incumbent.staysInSync() && electionKind != ElectionKind.PREFERRED) {
            return current;
        }
        int successor = firstOnline(isr, facts);
        if (incumbent.staysInSync()) {
            return facts.replicas().indexOf(successor) == 0 ? successor : current;
        }
        if (successor != NO_LEADER) {
            return successor;
        }
        if (incumbent == ReplicaState.OFFLINE) {
            return firstOnline(members.unrestarted(members.eligible()), facts);
        }
        // With no successor it leads for as long as it is registered: the suspicion may be wrong.
        boolean replaceable = witnesses(members, facts).size() >= ENOUGH_WITNESSES;
        return incumbent == ReplicaState.SUSPECT && replaceable ? NO_LEADER : current;
    }

    /** The replicas that are back from a crash, and by the account of their own disks have every committed record. */
    private static List<Integer> witnesses(IsrAndElr members, ReplicaFacts facts) {
        return online(members.restarted(), facts);
    }

    /** Compares all replicas that are online, once those are that could show what the others lack. */
    private static int comparedLeader(IsrAndElr members, PartitionStateZnode state, ReplicaFacts facts) {
        List<Integer> witnesses = witnesses(members, facts);
        List<Integer> awaited;
        if (witnesses.isEmpty()) {
            awaited = facts.replicas();
        } else if (witnesses.size() >= ENOUGH_WITNESSES) {
            awaited = List.of();
        } else {
            // Those that were dropped from these lists lack what was committed since. A copy of the witness's disk
            // from before they were dropped is noticed by its metadata counter.
            awaited = BrokerIds.union(members.trusted(), members.lastKnown());
        }
        List<Integer> candidates = online(facts.replicas(), facts);
        if (!candidates.containsAll(BrokerIds.where(facts.replicas(), awaited::contains))) {
            return NO_LEADER;
        }
        List<Integer> favoured =
                BrokerIds.where(candidates, (witnesses.isEmpty() ? members.lastKnown() : witnesses)::contains);
        return LogComparison.mostComplete(candidates, favoured, state, facts);
    }

    private static List<Integer> online(List<Integer> replicas, ReplicaFacts facts) {
        return BrokerIds.where(replicas, id -> facts.stateOf(id) == ReplicaState.ONLINE);
    }

    private static int firstOnline(List<Integer> candidates, ReplicaFacts facts) {
        for (int replica : facts.replicas()) {
            if (candidates.contains(replica) && facts.stateOf(replica) == ReplicaState.ONLINE) {
                return replica;
            }
        }
        return NO_LEADER;
    }

    /** A mere suspicion never costs records, so each trusted replica must be truly offline, or be compared. */
    private static int uncleanLeader(IsrAndElr members, PartitionStateZnode state, ReplicaFacts facts) {
        List<Integer> witnesses = witnesses(members, facts);
        if (BrokerIds.minus(members.trusted(), witnesses).stream()
                .anyMatch(id -> facts.stateOf(id) != ReplicaState.OFFLINE)) {
            return NO_LEADER;
        }
        List<Integer> candidates =
                BrokerIds.where(facts.replicas(), id -> facts.stateOf(id).staysInSync());
        List<Integer> favoured = BrokerIds.where(candidates, witnesses::contains);
        return LogComparison.mostComplete(candidates, favoured.isEmpty() ? candidates : favoured, state, facts);
    }

    private static IsrAndElr under(int leader, IsrAndElr members, ReplicaFacts facts) {
        if (!members.isr().contains(leader)) {
            return members.withIsr(List.of(leader), facts.minIsr());
        }
        if (!facts.stateOf(leader).isWorking()) {
            // A leader that may be dead gains nothing from a smaller ISR, and its successors would be forgotten.
            return members;
        }
        // A restarted replica joins again by catching up, which proves its log.
        List<Integer> isr = BrokerIds.where(
                members.unrestarted(members.isr()),
                id -> id == leader || facts.stateOf(id).staysInSync());
        return members.withIsr(isr, facts.minIsr());
    }
}

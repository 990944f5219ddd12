package dev.klamm.controller.rules;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import java.util.List;
import java.util.Optional;

/**
 * Computes a partition's next state from its stored state and the facts about its replicas. The rules use no history of
 * events, so a controller that takes over half way reaches the same result.
 */
public final class PartitionRules {
    /** The state of a partition that has never had a leader. */
    public static final PartitionStateZnode NEW = new PartitionStateZnode(
            0, NO_LEADER, -1, List.of(), false, List.of(), List.of(), List.of(), 1, BrokerIdentity.NO_EPOCH, 0);

    /** A disk may have been restored from an older copy, undetectably. Of two logs, the longer is then complete. */
    private static final int ENOUGH_WITNESSES = 2;

    /** Why a leader is being chosen. */
    public enum ElectionKind {
        /** A healthy leader stays. */
        IF_NEEDED,
        /** A healthy leader gives way to the preferred replica, if that is in sync. */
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
        // With no leader nothing more is committed, so the ISR keeps all its members, alive or not.
        IsrAndElr members = leader == NO_LEADER ? trusted : under(leader, trusted.withProven(leader), facts);
        if (leader == NO_LEADER && (electionKind == ElectionKind.UNCLEAN || facts.allowsUncleanElection())) {
            leader = uncleanLeader(trusted, state, facts);
            if (leader != NO_LEADER) {
                // An unclean leader's log defines the history from now on, so no other replica stays in the ISR or ELR.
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
        // There are no records to lose yet, so a broker that has yet to respond to its first ping will do.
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
        // With no successor the leader stays for as long as it is registered: the suspicion may be wrong.
        boolean replaceable = witnesses(members, facts).size() >= ENOUGH_WITNESSES;
        return incumbent == ReplicaState.SUSPECT && replaceable ? NO_LEADER : current;
    }

    /** The witnesses: replicas that are online after a crash, and whose own disks show no loss of committed records. */
    private static List<Integer> witnesses(IsrAndElr members, ReplicaFacts facts) {
        return online(members.restarted(), facts);
    }

    /** Compares the logs of all online replicas, once each that could hold more committed records is online. */
    private static int comparedLeader(IsrAndElr members, PartitionStateZnode state, ReplicaFacts facts) {
        List<Integer> witnesses = witnesses(members, facts);
        List<Integer> awaited;
        if (witnesses.isEmpty()) {
            awaited = facts.replicas();
        } else if (witnesses.size() >= ENOUGH_WITNESSES) {
            awaited = List.of();
        } else {
            // Replicas outside these lists lack what was committed since they were dropped. If the witness's disk is a
            // copy from before then, its metadata counter reveals that.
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

    /** A suspicion alone must not lose records, so each trusted replica must be offline or be compared. */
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
            // A leader that may be dead gains nothing from a smaller ISR, which would drop its possible successors.
            return members;
        }
        // A restarted replica rejoins by catching up, which proves that its log is complete.
        List<Integer> isr = BrokerIds.where(
                members.unrestarted(members.isr()),
                id -> id == leader || facts.stateOf(id).staysInSync());
        return members.withIsr(isr, facts.minIsr());
    }
}

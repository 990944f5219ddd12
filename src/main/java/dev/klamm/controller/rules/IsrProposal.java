package dev.klamm.controller.rules;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/**
 * A leader's proposal for a new ISR, and the rules by which it is accepted.
 *
 * @param members the proposed ISR, each with the broker epoch in which the leader saw it in sync, or -1 if not sent
 */
public record IsrProposal(int leader, int leaderEpoch, int partitionEpoch, List<Member> members, boolean recovering) {
    public record Member(int id, long brokerEpoch) {}

    /**
     * The outcome of a proposal.
     *
     * @param toStore the state that must be in ZooKeeper before the response is sent
     */
    public record Decision(Errors error, Optional<PartitionStateZnode> toStore) {
        static Decision of(Errors error) {
            return new Decision(error, Optional.empty());
        }
    }

    public Decision decide(PartitionStateZnode state, int storedEpoch, ReplicaFacts facts) {
        List<Integer> isr = members.stream().map(Member::id).toList();
        if (leaderEpoch > state.leaderEpoch() || partitionEpoch > storedEpoch) {
            // Only a later controller can have given the leader those epochs.
            return Decision.of(Errors.NOT_CONTROLLER);
        }
        if (leaderEpoch < state.leaderEpoch()) {
            return Decision.of(Errors.FENCED_LEADER_EPOCH);
        }
        if (leader != state.leader()) {
            return Decision.of(Errors.INVALID_REQUEST);
        }
        if (BrokerIds.same(isr, state.isr()) && recovering == state.leaderRecovering()) {
            // A retry of a proposal whose response was lost.
            return Decision.of(Errors.NONE);
        }
        if (partitionEpoch < storedEpoch) {
            return Decision.of(Errors.INVALID_UPDATE_VERSION);
        }
        if (!isWellFormed(isr, state, facts)) {
            return Decision.of(Errors.INVALID_REQUEST);
        }
        for (Member member : members) {
            if (!state.isr().contains(member.id()) && !mayJoin(member, facts)) {
                // The leader now stops waiting for this member. Storing the same state again bumps the partition epoch,
                // so that a delayed copy of the proposal cannot be accepted later. This is skipped for a Kafka leader,
                // which sends no broker epochs and would never learn the new partition epoch.
                boolean namesEpochs = member.brokerEpoch() != BrokerIdentity.NO_EPOCH;
                return new Decision(Errors.INELIGIBLE_REPLICA, namesEpochs ? Optional.of(state) : Optional.empty());
            }
        }
        IsrAndElr granted = IsrAndElr.trustedIn(state, facts).withIsr(isr, facts.minIsr());
        return new Decision(
                Errors.NONE, Optional.of(granted.ledBy(leader, leaderEpoch, recovering, state.uncleanEpoch(), facts)));
    }

    private boolean isWellFormed(List<Integer> isr, PartitionStateZnode state, ReplicaFacts facts) {
        return isr.contains(leader)
                && facts.replicas().containsAll(isr)
                && Set.copyOf(isr).size() == isr.size()
                && (!recovering || (state.leaderRecovering() && isr.size() == 1));
    }

    private static boolean mayJoin(Member member, ReplicaFacts facts) {
        long epoch = member.brokerEpoch();
        return facts.stateOf(member.id()).staysInSync()
                && !facts.isUntrusted(member.id())
                && (epoch == BrokerIdentity.NO_EPOCH || epoch == facts.brokerEpoch(member.id()));
    }
}

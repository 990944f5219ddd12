package dev.klamm.controller.rules;

import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.TopicZnode.Replicas;
import java.util.List;

/**
 * The rules of a reassignment. The partition first has the old and the new replicas together, and drops the old once
 * the new are in sync. The topic's znode holds the whole state of a reassignment, so any controller can finish it.
 */
public final class ReassignmentRules {
    private ReassignmentRules() {}

    /**
     * The assignment to use while the partition moves to the target. The target replaces any earlier one. An adding
     * replica that the new target omits is dropped at once, unless the partition may need its log: then it is both
     * adding and removing.
     */
    public static Replicas toward(List<Integer> target, Replicas now, PartitionStateZnode state, ReplicaFacts facts) {
        List<Integer> origin = now.origin();
        List<Integer> all = BrokerIds.union(
                target, BrokerIds.where(now.all(), id -> origin.contains(id) || isNeeded(id, state, facts)));
        return new Replicas(all, BrokerIds.minus(all, origin), BrokerIds.minus(all, target));
    }

    /**
     * Whether the removing replicas can be dropped, without leaving the partition leaderless or with too few copies.
     *
     * @param factsAfter the facts as they will be once only the target is left
     */
    public static boolean mayFinish(Replicas now, PartitionStateZnode state, ReplicaFacts factsAfter) {
        if (!state.isr().containsAll(BrokerIds.minus(now.adding(), now.removing()))) {
            return false;
        }
        if (now.removing().stream().noneMatch(id -> isNeeded(id, state, factsAfter))) {
            return true;
        }
        List<Integer> target = factsAfter.replicas();
        List<Integer> proven = BrokerIds.minus(state.isr(), state.restarted());
        List<Integer> staying =
                BrokerIds.where(target, id -> proven.contains(id) && factsAfter.stateOf(id) == ReplicaState.ONLINE);
        int copiesBefore = BrokerIds.minus(state.isr(), now.adding()).size();
        return staying.size() >= Math.max(factsAfter.minIsr(), Math.min(copiesBefore, target.size()));
    }

    /** With no working leader, ISR members may come back empty, and any replica may have the most complete log. */
    private static boolean isNeeded(int replica, PartitionStateZnode state, ReplicaFacts facts) {
        boolean noWorkingLeader = !state.equals(PartitionRules.NEW)
                && !facts.stateOf(state.leader()).isWorking();
        return noWorkingLeader || state.countsOn(replica);
    }

    /** The state to store with a changed assignment. Brokers apply that only with a new leader epoch. */
    public static PartitionStateZnode stateWith(ReplicaFacts changed, PartitionStateZnode state) {
        PartitionStateZnode pruned = state.amongOnly(changed.replicas());
        return PartitionRules.next(pruned, changed, PartitionRules.ElectionKind.IF_NEEDED)
                .orElseGet(pruned::inNextLeaderEpoch);
    }
}

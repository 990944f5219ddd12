package dev.klamm.controller.rules;

import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.UntrustedZnode;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Which replicas are known to hold a partition's committed records.
 *
 * @param isr hold them all, and the high watermark waits for each
 * @param eligible the ELR: hold them all, because the high watermark has not moved since they left the ISR
 * @param lastKnown the last known ELR: held them all until they could no longer be trusted, and may still
 * @param restarted members of the ISR or ELR that have crashed since. Their disks show no loss, but could be older
 *     copies, so they lead only after a log comparison
 */
record IsrAndElr(List<Integer> isr, List<Integer> eligible, List<Integer> lastKnown, List<Integer> restarted) {
    /** An ISR with empty ELR, last known ELR and restarted lists. */
    static IsrAndElr of(List<Integer> isr) {
        return new IsrAndElr(isr, List.of(), List.of(), List.of());
    }

    /** The stored lists, with replicas that may have lost committed records moved to the last known ELR. */
    static IsrAndElr trustedIn(PartitionStateZnode state, ReplicaFacts facts) {
        IntPredicate mayHaveLost = id -> facts.markOf(id) == UntrustedZnode.MAY_HAVE_LOST;
        // Under another minimum ISR the high watermark may have advanced without the ELR.
        List<Integer> doubtful = state.eligibleMinIsr() == facts.minIsr()
                ? BrokerIds.where(state.eligible(), mayHaveLost)
                : state.eligible();
        doubtful = BrokerIds.union(BrokerIds.where(state.isr(), mayHaveLost), doubtful);
        List<Integer> isr = BrokerIds.minus(state.isr(), doubtful);
        List<Integer> eligible = BrokerIds.minus(state.eligible(), doubtful);
        // A lone replica has nothing to be compared with.
        List<Integer> restarted = facts.replicas().size() == 1
                ? List.of()
                : BrokerIds.where(
                        BrokerIds.union(isr, eligible), id -> state.restarted().contains(id) || facts.isUntrusted(id));
        return new IsrAndElr(isr, eligible, BrokerIds.union(state.lastKnown(), doubtful), restarted);
    }

    /** The lists once a working leader goes on with this ISR. A replica that joins it has just caught up. */
    IsrAndElr withIsr(List<Integer> newIsr, int minIsr) {
        if (newIsr.size() >= minIsr) {
            return new IsrAndElr(
                    newIsr,
                    List.of(),
                    List.of(),
                    BrokerIds.where(restarted, id -> isr.contains(id) && newIsr.contains(id)));
        }
        return new IsrAndElr(
                newIsr,
                BrokerIds.minus(BrokerIds.union(eligible, isr), newIsr),
                BrokerIds.minus(lastKnown, newIsr),
                BrokerIds.minus(restarted, BrokerIds.minus(newIsr, isr)));
    }

    /** The lists once a log comparison has found this replica's log complete. */
    IsrAndElr withCompleteLog(int replica) {
        return new IsrAndElr(isr, eligible, lastKnown, BrokerIds.minus(restarted, List.of(replica)));
    }

    List<Integer> trusted() {
        return BrokerIds.union(isr, eligible);
    }

    /** The given replicas that have not crashed since they were last in sync. */
    List<Integer> withoutRestarted(List<Integer> replicas) {
        return BrokerIds.minus(replicas, restarted);
    }

    boolean equalsListsOf(PartitionStateZnode state) {
        return isr.equals(state.isr())
                && eligible.equals(state.eligible())
                && lastKnown.equals(state.lastKnown())
                && BrokerIds.same(restarted, state.restarted());
    }

    /** The state to store. The writer fills in the controller's epoch. */
    PartitionStateZnode ledBy(int leader, int leaderEpoch, boolean recovering, int uncleanEpoch, ReplicaFacts facts) {
        return new PartitionStateZnode(
                0,
                leader,
                leaderEpoch,
                isr,
                recovering,
                eligible,
                lastKnown,
                restarted,
                facts.minIsr(),
                facts.brokerEpoch(leader),
                uncleanEpoch);
    }
}

package dev.klamm.controller;

import dev.klamm.zookeeper.PartitionStateZnode;
import dev.klamm.zookeeper.UntrustedZnode;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Who is known to hold a partition's committed records.
 *
 * @param isr hold them all, and the high watermark waits for each
 * @param eligible hold them all, because the high watermark has stood still since they left the ISR
 * @param lastKnown held them all until they lost trust, and may still
 * @param restarted those of the first two lists that have crashed since, so that only their own disks say so
 */
record Membership(List<Integer> isr, List<Integer> eligible, List<Integer> lastKnown, List<Integer> restarted) {
    /** An ISR with no history. */
    static Membership of(List<Integer> isr) {
        return new Membership(isr, List.of(), List.of(), List.of());
    }

    /** What the state says, less what can no longer be relied on. */
    static Membership trustedIn(PartitionStateZnode state, ReplicaFacts facts) {
        IntPredicate mayHaveLost = id -> facts.markOf(id) == UntrustedZnode.MAY_HAVE_LOST;
        // Under another minimum the high watermark may have moved on without the eligible replicas.
        List<Integer> doubtful =
                state.eligibleMinIsr() == facts.minIsr() ? Ids.where(state.eligible(), mayHaveLost) : state.eligible();
        doubtful = Ids.union(Ids.where(state.isr(), mayHaveLost), doubtful);
        List<Integer> isr = Ids.minus(state.isr(), doubtful);
        List<Integer> eligible = Ids.minus(state.eligible(), doubtful);
        // A lone replica has nothing to be compared with.
        List<Integer> restarted = facts.replicas().size() == 1
                ? List.of()
                : Ids.where(Ids.union(isr, eligible), id -> state.restarted().contains(id) || facts.isUntrusted(id));
        return new Membership(isr, eligible, Ids.union(state.lastKnown(), doubtful), restarted);
    }

    /** The membership once a working leader goes on with this ISR. Whoever joins it has just caught up. */
    Membership withIsr(List<Integer> newIsr, int minIsr) {
        if (newIsr.size() >= minIsr) {
            return new Membership(
                    newIsr, List.of(), List.of(), Ids.where(restarted, id -> isr.contains(id) && newIsr.contains(id)));
        }
        return new Membership(
                newIsr,
                Ids.minus(Ids.union(eligible, isr), newIsr),
                Ids.minus(lastKnown, newIsr),
                Ids.minus(restarted, Ids.minus(newIsr, isr)));
    }

    /** The membership once a comparison has found this replica's log complete. */
    Membership confirming(int replica) {
        return new Membership(isr, eligible, lastKnown, Ids.minus(restarted, List.of(replica)));
    }

    List<Integer> trusted() {
        return Ids.union(isr, eligible);
    }

    /** Those of the replicas that have not crashed since they were last in sync. */
    List<Integer> unrestarted(List<Integer> replicas) {
        return Ids.minus(replicas, restarted);
    }

    boolean isAsIn(PartitionStateZnode state) {
        return isr.equals(state.isr())
                && eligible.equals(state.eligible())
                && lastKnown.equals(state.lastKnown())
                && Ids.same(restarted, state.restarted());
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

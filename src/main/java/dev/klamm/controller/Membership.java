package dev.klamm.controller;

import dev.klamm.zookeeper.PartitionStateZnode;
import java.util.List;

/**
 * Who is known to hold a partition's committed records.
 *
 * @param isr hold them all, and the high watermark waits for each
 * @param eligible hold them all, because the high watermark has stood still since they left the ISR
 * @param lastKnown held them all until they lost trust, and may still
 */
record Membership(List<Integer> isr, List<Integer> eligible, List<Integer> lastKnown) {
    /** What the state says, less what can no longer be relied on. */
    static Membership trustedIn(PartitionStateZnode state, ReplicaFacts facts) {
        // Under another minimum the high watermark may have moved on without the eligible replicas.
        List<Integer> doubtful = state.eligibleMinIsr() == facts.minIsr()
                ? Ids.where(state.eligible(), facts::isUntrusted)
                : state.eligible();
        doubtful = Ids.union(Ids.where(state.isr(), facts::isUntrusted), doubtful);
        return new Membership(
                Ids.minus(state.isr(), doubtful),
                Ids.minus(state.eligible(), doubtful),
                Ids.union(state.lastKnown(), doubtful));
    }

    /** The membership once a working leader goes on with this ISR. */
    Membership withIsr(List<Integer> newIsr, int minIsr) {
        if (newIsr.size() >= minIsr) {
            return new Membership(newIsr, List.of(), List.of());
        }
        return new Membership(newIsr, Ids.minus(Ids.union(eligible, isr), newIsr), Ids.minus(lastKnown, newIsr));
    }

    List<Integer> trusted() {
        return Ids.union(isr, eligible);
    }

    boolean isAsIn(PartitionStateZnode state) {
        return isr.equals(state.isr()) && eligible.equals(state.eligible()) && lastKnown.equals(state.lastKnown());
    }

    /** The state to store. The writer fills in the controller's epoch. */
    PartitionStateZnode ledBy(int leader, int leaderEpoch, boolean recovering, ReplicaFacts facts) {
        return new PartitionStateZnode(
                0,
                leader,
                leaderEpoch,
                isr,
                recovering,
                eligible,
                lastKnown,
                facts.minIsr(),
                facts.brokerEpoch(leader));
    }
}

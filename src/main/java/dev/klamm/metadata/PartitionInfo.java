package dev.klamm.metadata;

import java.util.List;

/** One partition, as the controller last announced it. */
public record PartitionInfo(
        int index,
        int leader,
        int leaderEpoch,
        List<Integer> replicas,
        List<Integer> isr,
        List<Integer> offlineReplicas) {
    public static final int NO_LEADER = -1;
}

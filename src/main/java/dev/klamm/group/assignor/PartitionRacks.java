package dev.klamm.group.assignor;

import java.util.Set;

/** Tells which racks hold a partition's replicas. A member in one of them can fetch without leaving its rack. */
public interface PartitionRacks {
    PartitionRacks NONE = partition -> Set.of();

    /** Empty for an unknown partition, and where its brokers name no rack. */
    Set<String> racksOf(PartitionId partition);
}

package dev.klamm.controller;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds the partitions that should go back to their preferred leaders. */
final class LeaderBalance {
    private LeaderBalance() {}

    /** Those of each broker that fails to lead more than the tolerated share of the partitions that prefer it. */
    static Set<Partition> misplaced(List<Partition> partitions, int toleratedPercent) {
        Map<Integer, List<Partition>> byPreferred = new TreeMap<>();
        for (Partition partition : partitions) {
            List<Integer> replicas = partition.replicas.all();
            if (!partition.topic.deleting && !partition.replicas.isMoving() && !replicas.isEmpty()) {
                byPreferred
                        .computeIfAbsent(replicas.get(0), first -> new ArrayList<>())
                        .add(partition);
            }
        }
        Set<Partition> misplaced = new LinkedHashSet<>();
        byPreferred.forEach((broker, own) -> {
            List<Partition> elsewhere = own.stream()
                    .filter(partition -> partition.state.leader() != broker)
                    .toList();
            if (100L * elsewhere.size() > (long) toleratedPercent * own.size()) {
                misplaced.addAll(elsewhere);
            }
        });
        return misplaced;
    }
}

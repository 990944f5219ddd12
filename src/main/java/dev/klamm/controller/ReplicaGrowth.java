package dev.klamm.controller;

import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.ReplicaPlacement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Chooses further replicas for a topic that was created when there were too few brokers for its factor. */
final class ReplicaGrowth {
    private final ReplicaPlacement placement;
    private final Map<Integer, Integer> preferredCounts = new HashMap<>();

    /** @param assignment the replicas of all the partitions that count as load */
    ReplicaGrowth(List<BrokerInfo> brokers, List<List<Integer>> assignment) {
        placement = new ReplicaPlacement(brokers, assignment);
        assignment.forEach(replicas -> replicas.stream().findFirst().ifPresent(id -> count(id, 1)));
    }

    /** Some newcomers become the preferred leader, or the first broker would coordinate every group for good. */
    List<Integer> grow(List<Integer> replicas, int factor) {
        List<Integer> grown = new ArrayList<>(placement.grow(replicas, factor));
        for (int i = replicas.size(); i < grown.size(); i++) {
            if (count(grown.get(0), 0) > count(grown.get(i), 0) + 1) {
                count(grown.get(0), -1);
                count(grown.get(i), 1);
                grown.add(0, grown.remove(i));
            }
        }
        return List.copyOf(grown);
    }

    private int count(int preferred, int change) {
        return preferredCounts.merge(preferred, change, Integer::sum);
    }
}

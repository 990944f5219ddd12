package dev.klamm.admin;

import java.util.List;
import java.util.Map;

/**
 * A request to create a topic, not yet validated.
 *
 * @param partitions {@link #UNSET} for the broker's default, or if there is an assignment
 * @param replicationFactor {@link #UNSET} in the same cases
 * @param assignment empty to have the replicas placed
 */
public record TopicRequest(
        String name, int partitions, int replicationFactor, List<Assigned> assignment, Map<String, String> configs) {
    public static final int UNSET = -1;

    public record Assigned(int partition, List<Integer> replicas) {}
}

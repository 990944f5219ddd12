package dev.klamm.admin;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/**
 * A topic as it will be stored, with the replicas of each partition in order.
 *
 * @param growing whether it has fewer replicas than the default factor, and gets the rest as brokers join
 */
public record TopicPlan(
        String name, Uuid id, List<List<Integer>> replicas, Map<String, String> configs, boolean growing) {
    public int replicationFactor() {
        return replicas.get(0).size();
    }
}

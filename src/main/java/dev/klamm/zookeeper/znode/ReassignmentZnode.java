package dev.klamm.zookeeper.znode;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** An operator's plan: the replicas that each partition is to have. A partition may be named only once. */
public record ReassignmentZnode(Map<TopicPartition, List<Integer>> targets) {
    public static ReassignmentZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "a reassignment", json -> {
            Map<TopicPartition, List<Integer>> targets = new LinkedHashMap<>();
            for (JsonObject entry : PartitionListZnode.entries(json)) {
                TopicPartition partition = PartitionListZnode.partitionIn(entry);
                if (targets.put(partition, PartitionListZnode.replicasIn(entry)) != null) {
                    throw new IllegalArgumentException(partition + " is named twice");
                }
            }
            return new ReassignmentZnode(Collections.unmodifiableMap(targets));
        });
    }

    public byte[] toBytes() {
        return PartitionListZnode.bytes(targets.entrySet().stream()
                .map(move -> PartitionListZnode.entryOf(move.getKey()).put("replicas", new JsonArray(move.getValue())))
                .toList());
    }
}

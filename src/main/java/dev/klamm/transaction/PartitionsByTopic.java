package dev.klamm.transaction;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/** Groups partitions by topic, as records and messages list them. */
public final class PartitionsByTopic {
    private PartitionsByTopic() {}

    /** Both names and indexes are in order. */
    public static Map<String, List<Integer>> of(Collection<TopicPartition> partitions) {
        Map<String, List<Integer>> topics = new TreeMap<>();
        for (TopicPartition partition : partitions) {
            topics.computeIfAbsent(partition.topic(), name -> new ArrayList<>()).add(partition.partition());
        }
        topics.values().forEach(Collections::sort);
        return topics;
    }
}

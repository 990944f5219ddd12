package dev.klamm.group.assignor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/** A partition by topic id, so that a topic recreated under the same name has different partitions. */
public record PartitionId(Uuid topicId, int index) {
    /** Topics and indexes are both in order. */
    public static Map<Uuid, List<Integer>> byTopicId(Collection<PartitionId> partitions) {
        Map<Uuid, List<Integer>> indexes = new TreeMap<>();
        partitions.forEach(each ->
                indexes.computeIfAbsent(each.topicId(), id -> new ArrayList<>()).add(each.index()));
        indexes.values().forEach(Collections::sort);
        return indexes;
    }
}

package dev.klamm.metadata;

import java.util.SortedMap;
import org.apache.kafka.common.Uuid;

/** One topic, with its partitions by index. */
public record TopicInfo(String name, Uuid id, SortedMap<Integer, PartitionInfo> partitions) {
    public static boolean isInternal(String name) {
        return InternalTopic.named(name) != null;
    }
}

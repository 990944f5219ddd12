package dev.klamm.metadata;

import java.util.SortedMap;
import org.apache.kafka.common.Uuid;

/** One topic, with its partitions by index. */
public record TopicInfo(String name, Uuid id, SortedMap<Integer, PartitionInfo> partitions) {
    public static final String CONSUMER_OFFSETS = "__consumer_offsets";
    public static final String TRANSACTION_STATE = "__transaction_state";

    public static boolean isInternal(String name) {
        return name.equals(CONSUMER_OFFSETS) || name.equals(TRANSACTION_STATE);
    }
}

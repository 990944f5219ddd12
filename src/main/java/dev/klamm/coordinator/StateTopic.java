package dev.klamm.coordinator;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import org.jspecify.annotations.Nullable;

/**
 * The internal topic that holds a coordinator's state, and how it is read and written.
 *
 * @param sharedBatchBytes how large a batch may grow by taking in further writes
 */
public record StateTopic(String name, int sharedBatchBytes, long commitTimeoutMs, int loadBufferBytes) {
    /** The partition that holds a group or a transactional id, or null while the topic does not exist. */
    public static @Nullable PartitionInfo partitionOf(ClusterImage image, String topic, String key) {
        TopicInfo info = image.topic(topic);
        if (info == null) {
            return null;
        }
        int hash = key.hashCode();
        int count = info.partitions().lastKey() + 1;
        return info.partitions().get((hash == Integer.MIN_VALUE ? 0 : Math.abs(hash)) % count);
    }
}

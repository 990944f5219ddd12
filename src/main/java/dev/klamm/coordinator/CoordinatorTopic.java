package dev.klamm.coordinator;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The internal topic that holds a coordinator's state, and how it is read and written.
 *
 * @param sharedBatchBytes the size up to which several writes are combined into one batch
 */
public record CoordinatorTopic(String name, int sharedBatchBytes, long commitTimeoutMs, int loadBufferBytes) {
    /** The partition that holds a group or a transactional id, or null while the topic does not exist. */
    public static @Nullable PartitionInfo partitionOf(ClusterImage image, String topic, String key) {
        TopicInfo info = image.topic(topic);
        if (info == null) {
            return null;
        }
        int hash = key.hashCode();
        int partitionCount = info.partitions().lastKey() + 1;
        return info.partitions().get((hash == Integer.MIN_VALUE ? 0 : Math.abs(hash)) % partitionCount);
    }

    /**
     * The share of the heap for the topic's partitions that this broker leads. The rest is reserved for those that it
     * follows, since a failover may make it the leader of all of them.
     */
    public static long heapShare(ClusterImage image, String topic, int brokerId, long heapBytes) {
        TopicInfo info = image.topic(topic);
        int ledCount = 0;
        int replicaCount = 0;
        for (PartitionInfo partition :
                info == null ? List.<PartitionInfo>of() : info.partitions().values()) {
            ledCount += partition.leader() == brokerId ? 1 : 0;
            replicaCount += partition.replicas().contains(brokerId) ? 1 : 0;
        }
        // A broker can lead before its metadata says so, and a share of 0 would reject every new client meanwhile.
        return ledCount == 0 || ledCount >= replicaCount ? heapBytes : heapBytes / replicaCount * ledCount;
    }
}

package dev.klamm.partition;

import dev.klamm.log.Log;
import org.apache.kafka.common.TopicPartition;

/** One local replica at one moment, for those who watch the broker. */
public record ReplicaStatus(
        TopicPartition partition,
        boolean leads,
        boolean offline,
        long startOffset,
        long lastStableOffset,
        long highWatermark,
        long endOffset,
        long sizeBytes,
        int minInSyncReplicas) {
    static ReplicaStatus of(Replica replica) {
        Log log = replica.log();
        return new ReplicaStatus(
                log.partition(),
                replica.leadership() != null,
                replica.hasFailed(),
                log.startOffset(),
                log.lastStableOffset(),
                log.highWatermark(),
                log.endOffset(),
                log.sizeBytes(),
                log.config().minInsyncReplicas());
    }
}

package dev.klamm.replication;

import dev.klamm.partition.LogPosition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** A partition's fetch state, for one leader epoch. */
final class FollowedPartition {
    /** How fetches name a partition. */
    record Key(Uuid topicId, int index) {}

    final TopicPartition partition;
    final Key key;
    final int leaderEpoch;
    LogPosition position;
    int failuresInARow;
    long retryAtMs;
    /** The offset at which the leader was last told that it had sent a damaged batch. */
    long reportedOffset = -1;

    FollowedPartition(TopicPartition partition, Uuid topicId, int leaderEpoch, LogPosition position) {
        this.partition = partition;
        this.key = new Key(topicId, partition.partition());
        this.leaderEpoch = leaderEpoch;
        this.position = position;
    }
}

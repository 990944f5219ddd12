package dev.klamm.partition;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Is told of each replica's role changes, in order, on its data loop. Each call ends the previous role. */
public interface RoleListener {
    void onLeader(TopicPartition partition, int leaderEpoch);

    void onFollower(TopicPartition partition, Uuid topicId, int leader, int leaderEpoch, LogPosition position);

    void onStopped(TopicPartition partition);
}

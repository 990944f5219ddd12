package dev.klamm.partition;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Hears of each replica's roles, on its storage thread, in order. Each call ends the role before it. */
public interface RoleListener {
    void onLeader(TopicPartition partition, int leaderEpoch);

    void onFollower(TopicPartition partition, Uuid topicId, int leader, int leaderEpoch, LogPosition position);

    void onStopped(TopicPartition partition);
}

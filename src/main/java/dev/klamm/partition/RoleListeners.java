package dev.klamm.partition;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Passes role changes on to the fetchers and the coordinators, which start after the replica managers. */
public final class RoleListeners implements RoleListener {
    private final List<RoleListener> listeners = new CopyOnWriteArrayList<>();

    public void add(RoleListener listener) {
        listeners.add(listener);
    }

    @Override
    public void onLeader(TopicPartition partition, int leaderEpoch) {
        listeners.forEach(listener -> listener.onLeader(partition, leaderEpoch));
    }

    @Override
    public void onFollower(TopicPartition partition, Uuid topicId, int leader, int leaderEpoch, LogPosition position) {
        listeners.forEach(listener -> listener.onFollower(partition, topicId, leader, leaderEpoch, position));
    }

    @Override
    public void onStopped(TopicPartition partition) {
        listeners.forEach(listener -> listener.onStopped(partition));
    }
}

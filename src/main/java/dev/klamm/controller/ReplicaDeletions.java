package dev.klamm.controller;

import dev.klamm.zookeeper.TopicZnode.Replicas;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The logs that brokers must delete, because their partitions have moved away or their topics are being deleted. */
final class ReplicaDeletions implements Cluster.Listener {
    private final Cluster cluster;
    /** The brokers that a partition has moved off, until they have deleted their logs. */
    private final Map<Partition, List<Integer>> movedOff = new HashMap<>();
    /** For the partitions of topics that are being deleted, the brokers that have deleted their logs. */
    private final Map<Partition, List<Integer>> deletedOn = new HashMap<>();

    ReplicaDeletions(Cluster cluster) {
        this.cluster = cluster;
    }

    boolean hasMovedOff(Partition partition, int brokerId) {
        return movedOff.getOrDefault(partition, List.of()).contains(brokerId);
    }

    /** A log that the state still counts on is kept, whatever someone has written into the topic's znode. */
    boolean mustDelete(Partition partition, int brokerId) {
        return partition.isDeleting()
                ? !deletedOn.getOrDefault(partition, List.of()).contains(brokerId)
                : hasMovedOff(partition, brokerId) && !partition.state().countsOn(brokerId);
    }

    boolean isDeletedEverywhere(Partition partition) {
        return deletedOn
                .getOrDefault(partition, List.of())
                .containsAll(partition.replicas().all());
    }

    void onDeleted(Partition partition, int brokerId) {
        updateMovedOff(partition, List.of(), List.of(brokerId));
        if (partition.isDeleting() && cluster.contains(partition.topic())) {
            deletedOn.merge(partition, List.of(brokerId), Ids::union);
        }
    }

    @Override
    public void onAssigned(Partition partition, Replicas before) {
        updateMovedOff(partition, before.all(), partition.replicas().all());
    }

    @Override
    public void onTopicRemoved(Topic topic, boolean wasDeleting) {
        topic.partitions().forEach(movedOff::remove);
        topic.partitions().forEach(deletedOn::remove);
    }

    private void updateMovedOff(Partition partition, List<Integer> added, List<Integer> removed) {
        List<Integer> brokers = Ids.minus(Ids.union(movedOff.getOrDefault(partition, List.of()), added), removed);
        if (brokers.isEmpty()) {
            movedOff.remove(partition);
        } else {
            movedOff.put(partition, brokers);
        }
    }
}

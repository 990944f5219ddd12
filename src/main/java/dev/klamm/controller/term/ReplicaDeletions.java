package dev.klamm.controller.term;

import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.MirroredTopic;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.controller.rules.BrokerIds;
import dev.klamm.zookeeper.znode.TopicZnode.Replicas;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The logs that brokers must delete, because their partitions have moved away or their topics are being deleted. */
public final class ReplicaDeletions implements ZooKeeperMirror.Listener {
    private final ZooKeeperMirror mirror;
    /** The brokers that a partition has moved off, until they have deleted their logs. */
    private final Map<MirroredPartition, List<Integer>> movedOff = new HashMap<>();
    /** For the partitions of topics that are being deleted, the brokers that have deleted their logs. */
    private final Map<MirroredPartition, List<Integer>> deletedOn = new HashMap<>();

    public ReplicaDeletions(ZooKeeperMirror mirror) {
        this.mirror = mirror;
    }

    public boolean hasMovedOff(MirroredPartition partition, int brokerId) {
        return movedOff.getOrDefault(partition, List.of()).contains(brokerId);
    }

    /** A log that the partition's state still relies on is kept, whatever the topic's znode says. */
    public boolean mustDelete(MirroredPartition partition, int brokerId) {
        return partition.isDeleting()
                ? !deletedOn.getOrDefault(partition, List.of()).contains(brokerId)
                : hasMovedOff(partition, brokerId) && !partition.state().countsOn(brokerId);
    }

    public boolean isDeletedEverywhere(MirroredPartition partition) {
        return deletedOn
                .getOrDefault(partition, List.of())
                .containsAll(partition.replicas().all());
    }

    public void onDeleted(MirroredPartition partition, int brokerId) {
        updateMovedOff(partition, List.of(), List.of(brokerId));
        if (partition.isDeleting() && mirror.contains(partition.topic())) {
            deletedOn.merge(partition, List.of(brokerId), BrokerIds::union);
        }
    }

    @Override
    public void onAssigned(MirroredPartition partition, Replicas before) {
        updateMovedOff(partition, before.all(), partition.replicas().all());
    }

    @Override
    public void onTopicRemoved(MirroredTopic topic, boolean wasDeleting) {
        topic.partitions().forEach(movedOff::remove);
        topic.partitions().forEach(deletedOn::remove);
    }

    private void updateMovedOff(MirroredPartition partition, List<Integer> added, List<Integer> removed) {
        List<Integer> brokers =
                BrokerIds.minus(BrokerIds.union(movedOff.getOrDefault(partition, List.of()), added), removed);
        if (brokers.isEmpty()) {
            movedOff.remove(partition);
        } else {
            movedOff.put(partition, brokers);
        }
    }
}

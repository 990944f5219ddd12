package dev.klamm.controller;

import dev.klamm.zookeeper.TopicZnode.Replicas;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The partitions that await the controller's next decision, or its next announcement to the brokers. */
final class PendingPartitions implements Cluster.Listener {
    /**
     * What the brokers have yet to hear.
     *
     * @param roles the partitions for LeaderAndIsr and StopReplica, which go to their replicas
     * @param metadata the partitions for UpdateMetadata, which goes to every broker
     */
    record Unsent(Set<Partition> roles, Set<Partition> metadata) {}

    private final Cluster cluster;
    private final Set<Partition> undecided = new LinkedHashSet<>();
    private boolean allUndecided;
    private Unsent unsent = new Unsent(new LinkedHashSet<>(), new LinkedHashSet<>());

    PendingPartitions(Cluster cluster) {
        this.cluster = cluster;
    }

    void reconsider(Partition partition) {
        undecided.add(partition);
    }

    void reconsiderAll() {
        allUndecided = true;
    }

    boolean hasUndecided() {
        return allUndecided || !undecided.isEmpty();
    }

    List<Partition> takeUndecided() {
        List<Partition> taken = allUndecided ? cluster.partitions() : new ArrayList<>(undecided);
        allUndecided = false;
        undecided.clear();
        // A state that could not be read again would fail its write, and with it those of all others in the batch.
        taken.removeIf(partition -> partition.isDeleting() || partition.isStale());
        return taken;
    }

    void announce(Partition partition) {
        announceRoles(partition);
        announceMetadata(partition);
    }

    void announceRoles(Partition partition) {
        unsent.roles().add(partition);
    }

    void announceMetadata(Partition partition) {
        unsent.metadata().add(partition);
    }

    Unsent takeUnsent() {
        Unsent taken = unsent;
        unsent = new Unsent(new LinkedHashSet<>(), new LinkedHashSet<>());
        return taken;
    }

    @Override
    public void onAssigned(Partition partition, Replicas before) {
        announce(partition);
        reconsider(partition);
    }

    @Override
    public void onPartitionRead(Partition partition) {
        reconsider(partition);
    }

    @Override
    public void onNewStateRead(Partition partition) {
        announce(partition);
    }

    @Override
    public void onTopicRemoved(Topic topic, boolean wasDeleting) {
        if (!wasDeleting) {
            topic.partitions().forEach(this::announceMetadata);
        }
    }
}

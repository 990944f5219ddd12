package dev.klamm.controller.term;

import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.MirroredTopic;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.zookeeper.znode.TopicZnode.Replicas;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The partitions that await the controller's next decision, or its next announcement to the brokers. */
public final class PendingPartitions implements ZooKeeperMirror.Listener {
    /**
     * What has yet to be sent to the brokers.
     *
     * @param roles the partitions for LeaderAndIsr and StopReplica, which go to their replicas
     * @param metadata the partitions for UpdateMetadata, which goes to every broker
     */
    public record Unsent(Set<MirroredPartition> roles, Set<MirroredPartition> metadata) {}

    private final ZooKeeperMirror mirror;
    private final Set<MirroredPartition> undecided = new LinkedHashSet<>();
    private boolean allUndecided;
    private Unsent unsent = new Unsent(new LinkedHashSet<>(), new LinkedHashSet<>());

    public PendingPartitions(ZooKeeperMirror mirror) {
        this.mirror = mirror;
    }

    public void reconsider(MirroredPartition partition) {
        undecided.add(partition);
    }

    public void reconsiderAll() {
        allUndecided = true;
    }

    public boolean hasUndecided() {
        return allUndecided || !undecided.isEmpty();
    }

    public List<MirroredPartition> takeUndecided() {
        List<MirroredPartition> taken = allUndecided ? mirror.partitions() : new ArrayList<>(undecided);
        allUndecided = false;
        undecided.clear();
        // A write over a stale state would fail its version check, and with it the whole batch.
        taken.removeIf(partition -> partition.isDeleting() || partition.isStale());
        return taken;
    }

    public void announce(MirroredPartition partition) {
        announceRoles(partition);
        announceMetadata(partition);
    }

    public void announceRoles(MirroredPartition partition) {
        unsent.roles().add(partition);
    }

    public void announceMetadata(MirroredPartition partition) {
        unsent.metadata().add(partition);
    }

    public Unsent takeUnsent() {
        Unsent taken = unsent;
        unsent = new Unsent(new LinkedHashSet<>(), new LinkedHashSet<>());
        return taken;
    }

    @Override
    public void onAssigned(MirroredPartition partition, Replicas before) {
        announce(partition);
        reconsider(partition);
    }

    @Override
    public void onPartitionRead(MirroredPartition partition) {
        reconsider(partition);
    }

    @Override
    public void onNewStateRead(MirroredPartition partition) {
        announce(partition);
    }

    @Override
    public void onTopicRemoved(MirroredTopic topic, boolean wasDeleting) {
        if (!wasDeleting) {
            topic.partitions().forEach(this::announceMetadata);
        }
    }
}

package dev.klamm.group.assignor;

import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks racks up in the latest metadata, so that nothing is computed until an assignor asks. For one thread. */
final class ReplicaRacks implements PartitionRacks {
    /** Keeps the brokers that are down: an assignment made during a restart lasts longer than the restart. */
    private final Map<Integer, @Nullable String> rackByBroker = new HashMap<>();

    private ClusterImage image = ClusterImage.EMPTY;

    void onImage(ClusterImage next) {
        image = next;
        for (BrokerInfo broker : next.brokers()) {
            rackByBroker.put(broker.id(), broker.rack());
        }
    }

    @Override
    public Set<String> racksOf(PartitionId partition) {
        TopicInfo topic = image.topic(partition.topicId());
        PartitionInfo info = topic == null ? null : topic.partitions().get(partition.index());
        if (info == null) {
            return Set.of();
        }
        Set<String> racks = new HashSet<>();
        for (int replica : info.replicas()) {
            String rack = rackByBroker.get(replica);
            if (rack != null) {
                racks.add(rack);
            }
        }
        return racks;
    }
}

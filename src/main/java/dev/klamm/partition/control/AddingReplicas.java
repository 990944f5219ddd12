package dev.klamm.partition.control;

import dev.klamm.protocol.LeaderAndIsr;
import dev.klamm.protocol.StopReplica;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;

/**
 * The replicas that a reassignment is still adding to this broker. Only LeaderAndIsr names them: in the cluster's metadata
 * they look like any other replica. One loop updates the set, and any thread may read it.
 */
final class AddingReplicas {
    private final int brokerId;
    private final Set<TopicPartition> partitions = ConcurrentHashMap.newKeySet();

    AddingReplicas(int brokerId) {
        this.brokerId = brokerId;
    }

    boolean contains(TopicPartition partition) {
        return partitions.contains(partition);
    }

    void onLeaderAndIsr(LeaderAndIsr.Request request) {
        Set<TopicPartition> adding = new HashSet<>();
        for (LeaderAndIsr.Topic topic : request.topics()) {
            for (LeaderAndIsr.Partition state : topic.partitions()) {
                var partition = new TopicPartition(topic.name(), state.index());
                if (state.addingReplicas().contains(brokerId)) {
                    adding.add(partition);
                } else {
                    partitions.remove(partition);
                }
            }
        }
        partitions.addAll(adding);
        if (request.type() == LeaderAndIsr.FULL) {
            partitions.retainAll(adding);
        }
    }

    void onStopReplica(StopReplica.Request request) {
        for (StopReplica.Topic topic : request.topics()) {
            topic.partitions().forEach(stop -> partitions.remove(new TopicPartition(topic.name(), stop.index())));
        }
    }
}

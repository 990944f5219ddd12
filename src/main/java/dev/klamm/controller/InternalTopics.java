package dev.klamm.controller;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;

import dev.klamm.config.Settings;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.zookeeper.BrokerZnode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An internal topic starts with as many replicas as there are brokers, and moves to more as brokers join. */
final class InternalTopics {
    private final Cluster cluster;
    private final Map<String, Integer> wantedFactors = new TreeMap<>();

    InternalTopics(Term term) {
        this.cluster = term.cluster();
        wantedFactors.put(TopicInfo.CONSUMER_OFFSETS, term.config().get(Settings.OFFSETS_TOPIC_REPLICATION_FACTOR));
        wantedFactors.put(
                TopicInfo.TRANSACTION_STATE, term.config().get(Settings.TRANSACTION_STATE_LOG_REPLICATION_FACTOR));
    }

    /** The targets of the partitions that can grow now, in a map that the caller may add to. */
    Map<Partition, List<Integer>> growth() {
        Map<Partition, List<Integer>> targets = new LinkedHashMap<>();
        wantedFactors.forEach((name, factor) -> {
            Topic topic = cluster.topic(name);
            if (topic != null && !topic.deleting && cluster.brokers.size() > 1) {
                grow(topic, factor, targets);
            }
        });
        return targets;
    }

    private void grow(Topic topic, int factor, Map<Partition, List<Integer>> targets) {
        List<Partition> wanting = topic.partitions.values().stream()
                .filter(partition -> partition.state.leader() != NO_LEADER && !partition.replicas.isMoving())
                .filter(partition -> !partition.replicas.all().isEmpty()
                        && partition.replicas.all().size() < factor)
                .toList();
        if (wanting.isEmpty()) {
            return;
        }
        ReplicaGrowth growth = growthOf(topic);
        for (Partition partition : wanting) {
            targets.put(partition, growth.grow(partition.replicas.all(), factor));
        }
    }

    private ReplicaGrowth growthOf(Topic topic) {
        List<BrokerInfo> online = new ArrayList<>();
        for (Broker broker : cluster.brokers.values()) {
            if (broker.state() == ReplicaState.ONLINE) {
                BrokerZnode details = broker.registration.details();
                online.add(new BrokerInfo(broker.id(), details.endpoints(), details.rack()));
            }
        }
        return new ReplicaGrowth(
                online,
                topic.partitions.values().stream()
                        .map(partition -> partition.replicas.target())
                        .toList());
    }
}

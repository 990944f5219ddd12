package dev.klamm.controller;

import dev.klamm.zookeeper.PartitionStateZnode;
import dev.klamm.zookeeper.TopicZnode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * One partition as ZooKeeper last showed it. Its state is only ever one that was stored, so brokers may be told it at
 * any time.
 *
 * <pre>
 * new (no stored state) -> online (a leader) <-> offline (no leader);  any -> deleting (with its topic) -> gone
 * </pre>
 */
final class Partition {
    static final int NOT_STORED = -1;

    final Topic topic;
    final int index;
    TopicZnode.Replicas replicas;
    PartitionStateZnode state = PartitionRules.NEW;
    /** The version of the state's znode, which is the partition epoch. */
    int epoch = NOT_STORED;
    /** Kafka creates the partition's znode and its state in two steps, so the first may exist alone. */
    boolean hasNode;
    /** Whether ZooKeeper may hold a later state than this. */
    boolean stale;
    /** The brokers that have deleted their replica. */
    List<Integer> deletedOn = List.of();
    /** The brokers that it has moved off, until they have deleted their logs. */
    List<Integer> dismissed = List.of();

    Partition(Topic topic, int index, TopicZnode.Replicas replicas) {
        this.topic = topic;
        this.index = index;
        this.replicas = replicas;
    }

    boolean isStored() {
        return epoch != NOT_STORED;
    }

    boolean isOn(int brokerId) {
        return replicas.all().contains(brokerId);
    }

    /** A log that the state still counts on is kept, whatever someone has written into the topic's znode. */
    boolean mustBeDeletedOn(int brokerId) {
        return topic.deleting
                ? !deletedOn.contains(brokerId)
                : dismissed.contains(brokerId) && !state.countsOn(brokerId);
    }

    void onDeletedOn(int brokerId) {
        dismissed = Ids.minus(dismissed, List.of(brokerId));
        if (topic.deleting) {
            deletedOn = Ids.union(deletedOn, List.of(brokerId));
        }
    }

    TopicPartition name() {
        return new TopicPartition(topic.name, index);
    }

    /** Groups partitions as requests list them, keeping their order. */
    static Map<Topic, List<Partition>> byTopic(Collection<Partition> partitions) {
        Map<Topic, List<Partition>> groups = new LinkedHashMap<>();
        for (Partition partition : partitions) {
            groups.computeIfAbsent(partition.topic, topic -> new ArrayList<>()).add(partition);
        }
        return groups;
    }
}

package dev.klamm.controller.mirror;

import dev.klamm.controller.rules.PartitionRules;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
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
public final class MirroredPartition {
    static final int NOT_STORED = -1;

    private final MirroredTopic topic;
    private final int index;
    private TopicZnode.Replicas replicas;
    private PartitionStateZnode state = PartitionRules.NEW;
    private int epoch = NOT_STORED;
    /** Kafka creates the partition's znode and its state znode in two steps, so the first may exist alone. */
    private boolean hasNode;

    private boolean stale;

    MirroredPartition(MirroredTopic topic, int index, TopicZnode.Replicas replicas) {
        this.topic = topic;
        this.index = index;
        this.replicas = replicas;
    }

    public MirroredTopic topic() {
        return topic;
    }

    public int index() {
        return index;
    }

    public TopicPartition name() {
        return new TopicPartition(topic.name(), index);
    }

    public TopicZnode.Replicas replicas() {
        return replicas;
    }

    public PartitionStateZnode state() {
        return state;
    }

    /** The partition epoch, which is the version of the state's znode. */
    public int epoch() {
        return epoch;
    }

    public boolean isStored() {
        return epoch != NOT_STORED;
    }

    /** Whether ZooKeeper may hold a later state than this. */
    public boolean isStale() {
        return stale;
    }

    public boolean isDeleting() {
        return topic.isDeleting();
    }

    public boolean isOn(int brokerId) {
        return replicas.all().contains(brokerId);
    }

    /** The writes that store a state if the stored one is unchanged. The topic's partitions znode must exist. */
    public List<Write> stateWrites(byte[] data) {
        String path = ZnodePaths.partitionState(topic.name(), index);
        Write write = isStored() ? Write.set(path, data, epoch) : Write.create(path, data);
        return hasNode ? List.of(write) : List.of(Write.create(ZnodePaths.partition(topic.name(), index)), write);
    }

    public void onStateStored(PartitionStateZnode stored) {
        state = stored;
        epoch++;
        hasNode = true;
        topic.onPartitionStored();
    }

    /** The writes that delete the partition's znodes. */
    public List<Write> removal() {
        List<Write> writes = new ArrayList<>();
        if (isStored()) {
            writes.add(Write.delete(ZnodePaths.partitionState(topic.name(), index), Write.ANY_VERSION));
        }
        if (hasNode) {
            writes.add(Write.delete(ZnodePaths.partition(topic.name(), index), Write.ANY_VERSION));
        }
        return writes;
    }

    public void onRemoved() {
        epoch = NOT_STORED;
        hasNode = false;
    }

    void onAssigned(TopicZnode.Replicas assigned) {
        replicas = assigned;
    }

    void onListed(boolean nodeExists) {
        hasNode = nodeExists;
    }

    /** Returns whether the state differs from the one that was known. */
    boolean onStateRead(PartitionStateZnode read, int readEpoch) {
        stale = false;
        if (readEpoch == epoch) {
            return false;
        }
        state = read;
        epoch = readEpoch;
        return true;
    }

    void markStale() {
        stale = true;
    }

    /** Groups partitions as requests list them, keeping their order. */
    public static Map<MirroredTopic, List<MirroredPartition>> byTopic(Collection<MirroredPartition> partitions) {
        Map<MirroredTopic, List<MirroredPartition>> groups = new LinkedHashMap<>();
        for (MirroredPartition partition : partitions) {
            groups.computeIfAbsent(partition.topic, topic -> new ArrayList<>()).add(partition);
        }
        return groups;
    }
}

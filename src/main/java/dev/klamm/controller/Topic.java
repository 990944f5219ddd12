package dev.klamm.controller;

import dev.klamm.zookeeper.TopicZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** One topic as ZooKeeper last showed it. A topic that is created again under the same name is another object. */
final class Topic {
    private final String name;
    private final NavigableMap<Integer, Partition> partitions = new TreeMap<>();
    private Uuid id;
    /** False also where a tool that knows no ids has rewritten the znode. The topic then keeps the one that it had. */
    private boolean idIsStored;
    /** Tells a znode that was rewritten from one that was made again. */
    private long czxid;
    /** The version of the topic's znode. */
    private int version;

    private Map<String, String> overrides = Map.of();
    private Set<Integer> growing = Set.of();
    private IntUnaryOperator minIsr = replicas -> 1;
    private boolean allowsUncleanElection;
    private boolean hasConfigNode;
    private boolean hasPartitionsNode;
    private boolean unreadable;
    private boolean deleting;

    Topic(String name, Uuid id) {
        this.name = name;
        this.id = id;
    }

    String name() {
        return name;
    }

    Uuid id() {
        return id;
    }

    Collection<Partition> partitions() {
        return Collections.unmodifiableCollection(partitions.values());
    }

    @Nullable
    Partition partition(int index) {
        return partitions.get(index);
    }

    /** Its own settings, as stored. */
    Map<String, String> overrides() {
        return Collections.unmodifiableMap(overrides);
    }

    /** The partitions that get more replicas as brokers join, up to the default replication factor. */
    Set<Integer> growing() {
        return Collections.unmodifiableSet(growing);
    }

    int minIsr(int replicaCount) {
        return minIsr.applyAsInt(replicaCount);
    }

    boolean allowsUncleanElection() {
        return allowsUncleanElection;
    }

    boolean hasStoredId() {
        return idIsStored;
    }

    boolean hasPartitionsNode() {
        return hasPartitionsNode;
    }

    /** Whether one of its znodes has become invalid since the topic was last read. */
    boolean isUnreadable() {
        return unreadable;
    }

    /** Once true, it stays true, and the topic's partitions get no more leaders. */
    boolean isDeleting() {
        return deleting;
    }

    /** Whether a znode with this id is still this topic's, and not that of a later topic with the same name. */
    boolean isStoredIn(Znode node, Uuid storedId) {
        return id.equals(storedId)
                || id.equals(Uuid.ZERO_UUID)
                || (storedId.equals(Uuid.ZERO_UUID) && czxid == node.czxid());
    }

    /** Stores the topic's znode with this id, and with the given partitions' replicas changed. */
    Write rewrite(Uuid newId, Map<Partition, TopicZnode.Replicas> newReplicas, Set<Integer> newGrowing) {
        NavigableMap<Integer, TopicZnode.Replicas> assignment = new TreeMap<>();
        partitions.forEach((index, partition) -> assignment.put(index, partition.replicas()));
        newReplicas.forEach((partition, replicas) -> assignment.put(partition.index(), replicas));
        return Write.set(Znodes.topic(name), new TopicZnode(newId, assignment, newGrowing).toBytes(), version);
    }

    /** Deletes the topic's own znodes. Those of its partitions must go first. */
    List<Write> removal() {
        List<Write> writes = new ArrayList<>();
        if (hasPartitionsNode) {
            writes.add(Write.delete(Znodes.partitions(name), Write.ANY_VERSION));
        }
        writes.add(Write.delete(Znodes.topic(name), version));
        if (hasConfigNode) {
            writes.add(Write.delete(Znodes.topicConfig(name), Write.ANY_VERSION));
        }
        return writes;
    }

    Partition addPartition(int index, TopicZnode.Replicas replicas) {
        return partitions.computeIfAbsent(index, absent -> new Partition(this, index, replicas));
    }

    void onRead(Znode node, TopicZnode stored, Optional<Map<String, String>> config, boolean partitionsNodeExists) {
        idIsStored = !stored.id().equals(Uuid.ZERO_UUID);
        id = idIsStored ? stored.id() : id;
        czxid = node.czxid();
        version = node.version();
        unreadable = false;
        growing = stored.growing();
        overrides = config.orElse(Map.of());
        hasConfigNode = config.isPresent();
        hasPartitionsNode = partitionsNodeExists;
    }

    void onUnreadable() {
        unreadable = true;
    }

    /** The minimum ISR is given by the number of a partition's replicas. */
    void applyPolicies(IntUnaryOperator newMinIsr, boolean allowUncleanElection) {
        minIsr = newMinIsr;
        allowsUncleanElection = allowUncleanElection;
    }

    void onRewritten(Uuid newId, Set<Integer> newGrowing) {
        id = newId;
        idIsStored = true;
        growing = newGrowing;
        version++;
    }

    void onPartitionStored() {
        hasPartitionsNode = true;
    }

    void beginDeletion() {
        deleting = true;
    }
}

package dev.klamm.controller;

import dev.klamm.zookeeper.TopicZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znodes;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import org.apache.kafka.common.Uuid;

/** One topic as ZooKeeper last showed it. A topic that is created again under the same name is another object. */
final class Topic {
    final String name;
    final NavigableMap<Integer, Partition> partitions = new TreeMap<>();
    Uuid id;
    /** False also where a tool that knows no ids has rewritten the znode. The topic then keeps the one that it had. */
    boolean idIsStored;
    /** Tells a znode that was rewritten from one that was made again. */
    long czxid;
    /** The version of the topic's znode. */
    int version;

    /** Its own settings, as stored. */
    Map<String, String> overrides = Map.of();

    /** The partitions that {@link FactorGrowth} brings to the default replication factor. */
    Set<Integer> growing = Set.of();

    /** The minimum ISR of a partition, by the number of its replicas. */
    IntUnaryOperator minIsr = replicas -> 1;

    boolean allowsUncleanElection;
    boolean hasConfigNode;
    boolean hasPartitionsNode;
    /** Whether one of its znodes has been spoilt since all this was read. */
    boolean unreadable;
    /** Once set, it stays set, and the topic's partitions get no more leaders. */
    boolean deleting;

    Topic(String name, Uuid id) {
        this.name = name;
        this.id = id;
    }

    /** Stores the topic's znode with this id, and with the given partitions' replicas changed. */
    Write rewrite(Uuid newId, Map<Partition, TopicZnode.Replicas> newReplicas, Set<Integer> newGrowing) {
        NavigableMap<Integer, TopicZnode.Replicas> assignment = new TreeMap<>();
        partitions.forEach((index, partition) -> assignment.put(index, partition.replicas));
        newReplicas.forEach((partition, replicas) -> assignment.put(partition.index, replicas));
        return Write.set(Znodes.topic(name), new TopicZnode(newId, assignment, newGrowing).toBytes(), version);
    }
}

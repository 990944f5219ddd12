package dev.klamm.controller;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.DeletionZnode;
import dev.klamm.zookeeper.TopicZnode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The controller's picture of the cluster for one term, and which parts of it await a decision or an announcement. */
final class Cluster {
    final NavigableMap<Integer, Broker> brokers = new TreeMap<>();
    /** The markers under {@code /admin/delete_topics}, by their topics' names. */
    final Map<String, DeletionZnode> deletionMarkers = new TreeMap<>();
    /** Partitions whose replicas must be told their roles. */
    final Set<Partition> unsentRoles = new LinkedHashSet<>();
    /** Partitions that every broker's metadata cache must be told about. */
    final Set<Partition> unsentMetadata = new LinkedHashSet<>();

    private final NavigableMap<String, Topic> topicsByName = new TreeMap<>();
    private final Map<Uuid, Topic> topicsById = new HashMap<>();
    private final Set<Partition> undecided = new LinkedHashSet<>();
    private final Set<Partition> moving = new LinkedHashSet<>();
    private boolean allUndecided;
    private long lastSequence;

    /** Numbers the requests to brokers in the order in which they are built. */
    long nextSequence() {
        return ++lastSequence;
    }

    Collection<Topic> topics() {
        return topicsByName.values();
    }

    @Nullable
    Topic topic(String name) {
        return topicsByName.get(name);
    }

    @Nullable
    Topic topic(Uuid id) {
        return id.equals(Uuid.ZERO_UUID) ? null : topicsById.get(id);
    }

    @Nullable
    Partition partition(String topicName, int index) {
        Topic topic = topicsByName.get(topicName);
        return topic == null ? null : topic.partitions.get(index);
    }

    /** Null also while its topic is being deleted. */
    @Nullable
    Partition livePartition(TopicPartition name) {
        Partition partition = partition(name.topic(), name.partition());
        return partition == null || partition.topic.deleting ? null : partition;
    }

    /** The partitions that are on their way to other replicas. Deleting a topic ends its moves. */
    List<Partition> moving() {
        moving.removeIf(partition -> partition.topic.deleting || !partition.replicas.isMoving());
        return List.copyOf(moving);
    }

    /** Notes the replicas that the topic's znode now gives the partition. */
    void assign(Partition partition, TopicZnode.Replicas replicas) {
        partition.dismissed = Ids.minus(Ids.union(partition.dismissed, partition.replicas.all()), replicas.all());
        partition.replicas = replicas;
        if (replicas.isMoving()) {
            moving.add(partition);
        }
        announce(partition);
        reconsider(partition);
    }

    List<Partition> partitions() {
        List<Partition> all = new ArrayList<>();
        topicsByName.values().forEach(topic -> all.addAll(topic.partitions.values()));
        return all;
    }

    /** The broker, if this is its current life. A request with epoch -1 names none in particular. */
    @Nullable
    Broker broker(int id, long epoch) {
        Broker broker = brokers.get(id);
        return broker != null && (epoch == BrokerIdentity.NO_EPOCH || epoch == broker.epoch()) ? broker : null;
    }

    /** Adds the topic, or notes that it has been given an id. */
    void put(Topic topic) {
        topicsByName.put(topic.name, topic);
        topicsById.put(topic.id, topic);
    }

    void remove(Topic topic) {
        topicsByName.remove(topic.name);
        topicsById.remove(topic.id);
        brokers.values().forEach(broker -> broker.failedReplicas.removeIf(partition -> partition.topic == topic));
        if (!topic.deleting) {
            topic.deleting = true;
            unsentMetadata.addAll(topic.partitions.values());
        }
    }

    void announce(Partition partition) {
        unsentRoles.add(partition);
        unsentMetadata.add(partition);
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
        List<Partition> taken = allUndecided ? partitions() : new ArrayList<>(undecided);
        allUndecided = false;
        undecided.clear();
        // A state that could not be read again would fail its write, and with it those of all others in the batch.
        taken.removeIf(partition -> partition.topic.deleting || partition.stale);
        return taken;
    }
}

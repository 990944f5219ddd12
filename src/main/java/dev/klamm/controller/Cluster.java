package dev.klamm.controller;

import dev.klamm.zookeeper.DeletionZnode;
import dev.klamm.zookeeper.PartitionStateZnode;
import dev.klamm.zookeeper.TopicZnode.Replicas;
import dev.klamm.zookeeper.UntrustedZnode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A mirror of the brokers, topics and partitions in ZooKeeper. It changes only by what was read or is known to be
 * stored. It holds nothing of a controller's term: a term listens to it, and keeps its own state apart.
 */
final class Cluster {
    /** Hears of a change right after the mirror shows it. */
    interface Listener {
        /** The partition is new, or has other replicas. A new one has the same replicas as {@code before}. */
        default void onAssigned(Partition partition, Replicas before) {}

        /** The partition's topic was read again, so its settings may have changed. */
        default void onPartitionRead(Partition partition) {}

        /** A state was read that the mirror did not have. */
        default void onNewStateRead(Partition partition) {}

        default void onTopicRemoved(Topic topic, boolean wasDeleting) {}
    }

    /** Says that a broker may have lost records before it registered. The version is that of its znode. */
    record Mark(UntrustedZnode kind, int version) {}

    private final List<Listener> listeners = new ArrayList<>();
    private final NavigableMap<String, Topic> topicsByName = new TreeMap<>();
    private final Map<Uuid, Topic> topicsById = new HashMap<>();
    private final Set<Partition> moving = new LinkedHashSet<>();
    private final Set<String> staleTopics = new TreeSet<>();
    private Map<Integer, Registration> registrations = new TreeMap<>();
    private Map<Integer, Mark> marks = new TreeMap<>();
    private Map<String, DeletionZnode> deletionMarkers = new TreeMap<>();

    void addListener(Listener listener) {
        listeners.add(listener);
    }

    /** By broker id, in order. */
    Map<Integer, Registration> registrations() {
        return Collections.unmodifiableMap(registrations);
    }

    /** Those of registered brokers, by id. A mark goes once the stored states allow for what its broker has lost. */
    Map<Integer, Mark> marks() {
        return Collections.unmodifiableMap(marks);
    }

    @Nullable
    UntrustedZnode markOf(int brokerId) {
        Mark mark = marks.get(brokerId);
        return mark == null ? null : mark.kind();
    }

    /** The markers under {@code /admin/delete_topics}, by their topics' names. */
    Map<String, DeletionZnode> deletionMarkers() {
        return Collections.unmodifiableMap(deletionMarkers);
    }

    Collection<Topic> topics() {
        return Collections.unmodifiableCollection(topicsByName.values());
    }

    /** False once the topic is gone, even if a later one has its name. */
    boolean contains(Topic topic) {
        return topicsByName.get(topic.name()) == topic;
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
        return topic == null ? null : topic.partition(index);
    }

    /** Null also while its topic is being deleted. */
    @Nullable
    Partition livePartition(TopicPartition name) {
        Partition partition = partition(name.topic(), name.partition());
        return partition == null || partition.isDeleting() ? null : partition;
    }

    List<Partition> partitions() {
        List<Partition> all = new ArrayList<>();
        topicsByName.values().forEach(topic -> all.addAll(topic.partitions()));
        return all;
    }

    Stream<Partition> ledBy(int brokerId) {
        return partitions().stream()
                .filter(partition ->
                        !partition.isDeleting() && partition.state().leader() == brokerId);
    }

    /** The partitions that are on their way to other replicas. Deleting a topic ends its moves. */
    List<Partition> moving() {
        moving.removeIf(
                partition -> partition.isDeleting() || !partition.replicas().isMoving());
        return List.copyOf(moving);
    }

    void onBrokersRead(Map<Integer, Registration> registered, Map<Integer, Mark> marked) {
        registrations = new TreeMap<>(registered);
        marks = new TreeMap<>(marked);
    }

    void onMarkRemoved(int brokerId) {
        marks.remove(brokerId);
    }

    void onDeletionMarkersRead(Map<String, DeletionZnode> markers) {
        deletionMarkers = new TreeMap<>(markers);
    }

    void onDeletionMarkerRemoved(String topic) {
        deletionMarkers.remove(topic);
    }

    /** Adds the topic, or notes that it has been given an id. */
    void put(Topic topic) {
        topicsByName.put(topic.name(), topic);
        topicsById.put(topic.id(), topic);
    }

    /** After a {@link Topic#rewrite} is stored. Changed replicas follow by {@link #assign}. */
    void onRewritten(Topic topic, Uuid id, Set<Integer> growing) {
        topic.onRewritten(id, growing);
        put(topic);
    }

    void remove(Topic topic) {
        topicsByName.remove(topic.name());
        topicsById.remove(topic.id());
        boolean wasDeleting = topic.isDeleting();
        topic.beginDeletion();
        listeners.forEach(listener -> listener.onTopicRemoved(topic, wasDeleting));
    }

    /** Notes the replicas that the topic's znode now gives the partition. */
    void assign(Partition partition, Replicas replicas) {
        Replicas before = partition.replicas();
        partition.onAssigned(replicas);
        if (replicas.isMoving()) {
            moving.add(partition);
        }
        listeners.forEach(listener -> listener.onAssigned(partition, before));
    }

    void onPartitionRead(Topic topic, int index, Replicas replicas, boolean hasNode) {
        Partition known = topic.partition(index);
        Partition partition = known == null ? topic.addPartition(index, replicas) : known;
        if (known == null || !known.replicas().equals(replicas)) {
            assign(partition, replicas);
        }
        partition.onListed(hasNode);
        if (!hasNode) {
            onStateRead(partition, PartitionRules.NEW, Partition.NOT_STORED);
        }
        listeners.forEach(listener -> listener.onPartitionRead(partition));
    }

    void onStateRead(Partition partition, PartitionStateZnode state, int epoch) {
        if (partition.onStateRead(state, epoch)) {
            listeners.forEach(listener -> listener.onNewStateRead(partition));
        }
    }

    /** Its assignment and its config are to be read again. */
    void markStale(String topic) {
        staleTopics.add(topic);
    }

    /** Its state is to be read again, with its topic. */
    void markStale(Partition partition) {
        partition.markStale();
        markStale(partition.topic().name());
    }

    List<String> takeStaleTopics() {
        List<String> taken = List.copyOf(staleTopics);
        staleTopics.clear();
        return taken;
    }
}

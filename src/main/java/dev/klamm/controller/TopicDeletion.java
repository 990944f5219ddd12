package dev.klamm.controller;

import dev.klamm.config.Settings;
import dev.klamm.zookeeper.DeletionZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znodes;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the topics that have a marker. A topic leaves the metadata at once, and ZooKeeper only when every replica is
 * deleted, however long an absent broker takes to return. Until then its name cannot be used again.
 */
final class TopicDeletion {
    private static final Logger LOG = LoggerFactory.getLogger(TopicDeletion.class);

    private final Term term;
    private final Cluster cluster;
    private final TopicReader reader;
    private final boolean enabled;
    private final Set<Topic> underWay = new LinkedHashSet<>();

    TopicDeletion(Term term, TopicReader reader) {
        this.term = term;
        this.cluster = term.cluster();
        this.reader = reader;
        this.enabled = term.config().get(Settings.DELETE_TOPIC_ENABLE);
    }

    void begin() {
        for (String name : cluster.deletionMarkers.keySet()) {
            Topic topic = cluster.topic(name);
            if (enabled && topic != null && !isLate(name) && underWay.add(topic)) {
                topic.deleting = true;
                topic.partitions.values().forEach(cluster::announce);
            }
        }
    }

    Future<Void> finish() {
        List<FencedWriter.Unit> units = new ArrayList<>();
        for (String name : cluster.deletionMarkers.keySet()) {
            if (!enabled || !reader.isListed(name) || isLate(name)) {
                units.add(dismissal(name));
            }
        }
        underWay.removeIf(topic -> cluster.topic(topic.name) != topic);
        for (Topic topic : underWay) {
            if (!topic.unreadable && topic.partitions.values().stream().allMatch(TopicDeletion::isDeletedEverywhere)) {
                topic.partitions.values().forEach(partition -> units.add(removal(partition)));
                units.add(removal(topic));
            }
        }
        return term.writer().write(units);
    }

    /** Whether the marker is meant for an earlier topic of that name. */
    private boolean isLate(String name) {
        Topic topic = cluster.topic(name);
        DeletionZnode marker = cluster.deletionMarkers.get(name);
        return topic != null && marker != null && !topic.deleting && !marker.isMeantFor(topic.id);
    }

    private static boolean isDeletedEverywhere(Partition partition) {
        return partition.deletedOn.containsAll(partition.replicas.all());
    }

    private FencedWriter.Unit dismissal(String name) {
        Runnable onStored = () -> {
            cluster.deletionMarkers.remove(name);
            if (!enabled) {
                LOG.warn("The request at {} is dropped, since delete.topic.enable is false.", Znodes.deleteTopic(name));
            }
        };
        return new FencedWriter.Unit(List.of(delete(Znodes.deleteTopic(name))), onStored, reader::markListStale);
    }

    private FencedWriter.Unit removal(Partition partition) {
        List<Write> writes = new ArrayList<>();
        if (partition.isStored()) {
            writes.add(delete(Znodes.partitionState(partition.topic.name, partition.index)));
        }
        if (partition.hasNode) {
            writes.add(delete(Znodes.partition(partition.topic.name, partition.index)));
        }
        Runnable onStored = () -> {
            partition.epoch = Partition.NOT_STORED;
            partition.hasNode = false;
        };
        return new FencedWriter.Unit(writes, onStored, () -> reader.markStale(partition));
    }

    /** The marker goes with the topic, so that a controller that takes over half way carries on. */
    private FencedWriter.Unit removal(Topic topic) {
        List<Write> writes = new ArrayList<>();
        if (topic.hasPartitionsNode) {
            writes.add(delete(Znodes.partitions(topic.name)));
        }
        writes.add(Write.delete(Znodes.topic(topic.name), topic.version));
        if (topic.hasConfigNode) {
            writes.add(delete(Znodes.topicConfig(topic.name)));
        }
        if (cluster.deletionMarkers.containsKey(topic.name)) {
            writes.add(delete(Znodes.deleteTopic(topic.name)));
        }
        Runnable onStored = () -> {
            LOG.info("Topic {} is deleted.", topic.name);
            cluster.deletionMarkers.remove(topic.name);
            cluster.remove(topic);
        };
        Runnable onDoubt = () -> {
            reader.markListStale();
            reader.markStale(topic.name);
        };
        return new FencedWriter.Unit(writes, onStored, onDoubt);
    }

    private static Write delete(String path) {
        return Write.delete(path, Write.ANY_VERSION);
    }
}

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
        for (String name : cluster.deletionMarkers().keySet()) {
            Topic topic = cluster.topic(name);
            if (enabled && topic != null && !isLate(name) && underWay.add(topic)) {
                topic.beginDeletion();
                topic.partitions().forEach(term.pending()::announce);
            }
        }
    }

    Future<Void> finish() {
        List<FencedWriter.Unit> units = new ArrayList<>();
        for (String name : cluster.deletionMarkers().keySet()) {
            if (!enabled || !reader.isListed(name) || isLate(name)) {
                units.add(dismissal(name));
            }
        }
        underWay.removeIf(topic -> !cluster.contains(topic));
        for (Topic topic : underWay) {
            if (!topic.isUnreadable() && topic.partitions().stream().allMatch(term.deletions()::isDeletedEverywhere)) {
                topic.partitions().forEach(partition -> units.add(removal(partition)));
                units.add(removal(topic));
            }
        }
        return term.writer().write(units);
    }

    /** Whether the marker is meant for an earlier topic of that name. */
    private boolean isLate(String name) {
        Topic topic = cluster.topic(name);
        DeletionZnode marker = cluster.deletionMarkers().get(name);
        return topic != null && marker != null && !topic.isDeleting() && !marker.isMeantFor(topic.id());
    }

    private FencedWriter.Unit dismissal(String name) {
        Runnable onStored = () -> {
            cluster.onDeletionMarkerRemoved(name);
            if (!enabled) {
                LOG.warn("The request at {} is dropped, since delete.topic.enable is false.", Znodes.deleteTopic(name));
            }
        };
        return new FencedWriter.Unit(List.of(markerRemoval(name)), onStored, reader::markListStale);
    }

    private FencedWriter.Unit removal(Partition partition) {
        return new FencedWriter.Unit(partition.removal(), partition::onRemoved, () -> cluster.markStale(partition));
    }

    /** The marker goes with the topic, so that a controller that takes over half way carries on. */
    private FencedWriter.Unit removal(Topic topic) {
        List<Write> writes = new ArrayList<>(topic.removal());
        if (cluster.deletionMarkers().containsKey(topic.name())) {
            writes.add(markerRemoval(topic.name()));
        }
        Runnable onStored = () -> {
            LOG.info("Topic {} is deleted.", topic.name());
            cluster.onDeletionMarkerRemoved(topic.name());
            cluster.remove(topic);
        };
        Runnable onDoubt = () -> {
            reader.markListStale();
            cluster.markStale(topic.name());
        };
        return new FencedWriter.Unit(writes, onStored, onDoubt);
    }

    private static Write markerRemoval(String topic) {
        return Write.delete(Znodes.deleteTopic(topic), Write.ANY_VERSION);
    }
}

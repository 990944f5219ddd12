package dev.klamm.controller.operations;

import dev.klamm.config.Settings;
import dev.klamm.controller.mirror.FencedWriter;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.MirroredTopic;
import dev.klamm.controller.mirror.TopicReader;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.zookeeper.znode.TopicDeletionZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the topics that have a marker under {@code /admin/delete_topics}. A topic leaves the metadata at once, but
 * leaves ZooKeeper only when every replica is deleted, however long an absent broker takes to return. Until then its
 * name cannot be used again.
 */
public final class TopicDeletionManager {
    private static final Logger LOG = LoggerFactory.getLogger(TopicDeletionManager.class);

    private final ControllerContext context;
    private final ZooKeeperMirror mirror;
    private final TopicReader reader;
    private final boolean enabled;
    private final Set<MirroredTopic> underWay = new LinkedHashSet<>();

    public TopicDeletionManager(ControllerContext context, TopicReader reader) {
        this.context = context;
        this.mirror = context.mirror();
        this.reader = reader;
        this.enabled = context.config().get(Settings.DELETE_TOPIC_ENABLE);
    }

    public void begin() {
        for (String name : mirror.deletionMarkers().keySet()) {
            MirroredTopic topic = mirror.topic(name);
            if (enabled && topic != null && !isStaleMarker(name) && underWay.add(topic)) {
                topic.beginDeletion();
                topic.partitions().forEach(context.pending()::announce);
            }
        }
    }

    public Future<Void> finish() {
        List<FencedWriter.Unit> units = new ArrayList<>();
        for (String name : mirror.deletionMarkers().keySet()) {
            if (!enabled || !reader.isListed(name) || isStaleMarker(name)) {
                units.add(ignoredMarkerRemoval(name));
            }
        }
        underWay.removeIf(topic -> !mirror.contains(topic));
        for (MirroredTopic topic : underWay) {
            if (!topic.isUnreadable()
                    && topic.partitions().stream().allMatch(context.deletions()::isDeletedEverywhere)) {
                topic.partitions().forEach(partition -> units.add(removal(partition)));
                units.add(removal(topic));
            }
        }
        return context.writer().write(units);
    }

    /** Whether the deletion marker is meant for an earlier topic of that name. */
    private boolean isStaleMarker(String name) {
        MirroredTopic topic = mirror.topic(name);
        TopicDeletionZnode marker = mirror.deletionMarkers().get(name);
        return topic != null && marker != null && !topic.isDeleting() && !marker.isMeantFor(topic.id());
    }

    private FencedWriter.Unit ignoredMarkerRemoval(String name) {
        Runnable onStored = () -> {
            mirror.onDeletionMarkerRemoved(name);
            if (!enabled) {
                LOG.warn(
                        "The request at {} is dropped, since delete.topic.enable is false.",
                        ZnodePaths.deleteTopic(name));
            }
        };
        return new FencedWriter.Unit(List.of(markerRemoval(name)), onStored, reader::markStale);
    }

    private FencedWriter.Unit removal(MirroredPartition partition) {
        return new FencedWriter.Unit(partition.removal(), partition::onRemoved, () -> mirror.markStale(partition));
    }

    /** The marker is deleted together with the topic, so that a controller that takes over half way carries on. */
    private FencedWriter.Unit removal(MirroredTopic topic) {
        List<Write> writes = new ArrayList<>(topic.removal());
        if (mirror.deletionMarkers().containsKey(topic.name())) {
            writes.add(markerRemoval(topic.name()));
        }
        Runnable onStored = () -> {
            LOG.info("Topic {} is deleted.", topic.name());
            mirror.onDeletionMarkerRemoved(topic.name());
            mirror.remove(topic);
        };
        Runnable onDoubt = () -> {
            reader.markStale();
            mirror.markStale(topic.name());
        };
        return new FencedWriter.Unit(writes, onStored, onDoubt);
    }

    private static Write markerRemoval(String topic) {
        return Write.delete(ZnodePaths.deleteTopic(topic), Write.ANY_VERSION);
    }
}

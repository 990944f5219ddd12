package dev.klamm.group.offsets;

import dev.klamm.group.common.TopicRegistry;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import org.apache.kafka.common.Uuid;

/** Reads topic ids from ZooKeeper. One read is in flight at a time, and calls that come meanwhile share the next. */
public final class ZooKeeperTopicRegistry implements TopicRegistry {
    /** An OffsetFetch may wait this long, and its member's heartbeats queue behind it on the connection. */
    static final long TIMEOUT_MS = 2000;

    /** The period of a timer whose lateness reveals a pause of the process. */
    static final long TICK_MS = 500;
    /** If the process is paused for this long, a topic may have been deleted and recreated meanwhile. */
    static final long PAUSE_MS = 1000;
    /** How long after a pause the controller may need to bring this broker up to date. */
    static final long CATCH_UP_MS = 30_000;

    private final Loop loop;
    private final ZooKeeperClient zooKeeper;
    private final MetadataCache metadata;
    private final LongPredicate holdsLeaseAt;
    private final Set<String> nextTopics = new HashSet<>();
    private Promise<Map<String, Uuid>> nextRead = Promise.promise();
    private boolean reading;
    private boolean zooKeeperUnreachable;
    private Loop.Timer tick;
    private long lastTickMs;
    private long metadataMayLagUntilMs = Long.MIN_VALUE;

    public ZooKeeperTopicRegistry(
            Loop loop, ZooKeeperClient zooKeeper, MetadataCache metadata, LongPredicate holdsLeaseAt) {
        this.loop = loop;
        this.zooKeeper = zooKeeper;
        this.metadata = metadata;
        this.holdsLeaseAt = holdsLeaseAt;
        this.lastTickMs = loop.nowMs();
        this.tick = loop.schedule(TICK_MS, this::onTick);
    }

    @Override
    public Future<Map<String, Uuid>> idsOf(Set<String> topics) {
        Promise<Map<String, Uuid>> result = Promise.promise();
        Loop.Timer timeout = loop.schedule(TIMEOUT_MS, () -> result.tryFail("ZooKeeper did not answer in time"));
        nextRead.future().andThen(any -> timeout.cancel()).onComplete(result::tryComplete, result::tryFail);
        nextTopics.addAll(topics);
        readIfIdle();
        return result.future().andThen(outcome -> zooKeeperUnreachable = outcome.failed());
    }

    /**
     * True after a pause of the process, even for a request that runs before the overdue tick. Also true without a
     * lease, as the broker may be cut off from the controller, unless ZooKeeper is down: then no topic can change.
     */
    @Override
    public boolean isMetadataPossiblyStale() {
        long nowMs = loop.nowMs();
        return isTickOverdue() || nowMs < metadataMayLagUntilMs || !(holdsLeaseAt.test(nowMs) || zooKeeperUnreachable);
    }

    public void close() {
        tick.cancel();
        zooKeeper.close();
    }

    private void onTick() {
        if (isTickOverdue()) {
            metadataMayLagUntilMs = loop.nowMs() + CATCH_UP_MS;
        }
        lastTickMs = loop.nowMs();
        if (holdsLeaseAt.test(lastTickMs)) {
            zooKeeperUnreachable = false;
        }
        tick = loop.schedule(TICK_MS, this::onTick);
    }

    private boolean isTickOverdue() {
        return loop.nowMs() - lastTickMs > PAUSE_MS;
    }

    private void readIfIdle() {
        if (reading || nextTopics.isEmpty()) {
            return;
        }
        reading = true;
        List<String> topics = List.copyOf(nextTopics);
        Promise<Map<String, Uuid>> result = nextRead;
        nextTopics.clear();
        nextRead = Promise.promise();
        read(topics).onComplete((ids, failure) -> {
            reading = false;
            result.complete(ids, failure);
            readIfIdle();
        });
    }

    private Future<Map<String, Uuid>> read(List<String> topics) {
        // Our ZooKeeper server may lag. A write goes through the leader, so later reads see all that preceded it.
        return zooKeeper
                .multi(List.of(Write.check(ZnodePaths.TOPICS, Write.ANY_VERSION)))
                .compose(synced -> zooKeeper.children(ZnodePaths.DELETE_TOPICS))
                .compose(marked -> zooKeeper
                        .getAll(topics.stream().map(ZnodePaths::topic).toList())
                        .map(nodes -> {
                            Map<String, Uuid> ids = new HashMap<>();
                            for (int i = 0; i < topics.size(); i++) {
                                String topic = topics.get(i);
                                idOf(topic, nodes.get(i), marked.contains(topic))
                                        .ifPresent(id -> ids.put(topic, id));
                            }
                            return ids;
                        }));
    }

    /** The controller may refuse a deletion. It has accepted one once the topic is gone from the metadata. */
    private Optional<Uuid> idOf(String topic, Optional<Znode> node, boolean markedForDeletion) {
        if (node.isEmpty() || (markedForDeletion && metadata.image().topic(topic) == null)) {
            return Optional.of(DELETED);
        }
        try {
            return Optional.of(TopicZnode.parse(node.get().data()).id()).filter(id -> !id.equals(Uuid.ZERO_UUID));
        } catch (IllegalArgumentException garbled) {
            return Optional.empty();
        }
    }
}

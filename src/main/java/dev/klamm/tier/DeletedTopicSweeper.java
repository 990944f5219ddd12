package dev.klamm.tier;

import static dev.klamm.tier.RemoteLogHeadStore.DELETED;

import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the objects of deleted topics and then their head znodes, so that neither a crash nor an outage of the store
 * leaves any behind. Every broker with a store does so: the steps are idempotent, and safe to run concurrently.
 */
final class DeletedTopicSweeper {
    private static final Logger LOG = LoggerFactory.getLogger(DeletedTopicSweeper.class);

    private final TierContext tier;
    private final Loop loop;
    private final ZooKeeperClient zooKeeper;
    private final MetadataCache metadata;
    private final Set<String> warnedTopicIds = new HashSet<>();
    private final FaultLog faults;

    DeletedTopicSweeper(TierContext tier, Loop loop, ZooKeeperClient zooKeeper, MetadataCache metadata) {
        this.tier = tier;
        this.loop = loop;
        this.faults = new FaultLog(LOG, loop::nowMs, 0);
        this.zooKeeper = zooKeeper;
        this.metadata = metadata;
    }

    Future<?> sweep() {
        return zooKeeper.children(ZnodePaths.TIER).compose(ids -> {
            warnedTopicIds.retainAll(ids);
            Future<?> swept = Future.succeededFuture();
            for (String id : ids) {
                if (metadata.image().topic(Uuid.fromString(id)) == null) {
                    swept = swept.transform(before -> sweep(id)
                            .onSuccess(done ->
                                    faults.ended(id, "The remote objects of topic {} can be deleted again.", id))
                            .onFailure(cause -> onFailure(id, cause)));
                }
            }
            return swept;
        });
    }

    private Future<?> sweep(String id) {
        String path = ZnodePaths.TIER + "/" + id;
        return zooKeeper
                .get(path)
                .compose(node ->
                        zooKeeper.get(ZnodePaths.topic(node.orElseThrow().text())))
                .compose(topic -> zooKeeper.children(path).compose(children -> {
                    Uuid liveId = topic.map(
                                    node -> TopicZnode.parse(node.data()).id())
                            .orElse(null);
                    if (liveId != null && liveId.toString().equals(id)) {
                        return Future.succeededFuture();
                    }
                    // A missing topic id does not prove a deletion: the znode may have been lost or overwritten.
                    if (children.contains(DELETED)) {
                        return remove(id, path, children);
                    }
                    if (!children.isEmpty() && warnedTopicIds.add(id)) {
                        LOG.warn(
                                "The remote objects under {}/ stay: ZooKeeper does not know that topic, but nobody"
                                        + " ordered its deletion. To delete them, create the znode {}/{}.",
                                id,
                                path,
                                DELETED);
                    }
                    return Future.succeededFuture();
                }));
    }

    /** The heads are deleted only in a round that finds no object, which catches an upload that was still running. */
    private Future<Void> remove(String id, String path, List<String> children) {
        return TierContext.run(loop, tier.writers(), () -> tier.store().deleteIf(id + "/", key -> true))
                .onFailure(cause -> tier.meters().writeErrors.increment())
                .compose(count -> {
                    if (count > 0) {
                        LOG.info("Deleted {} remote objects of the deleted topic {}.", count, id);
                        return Future.succeededFuture();
                    }
                    // The marker goes in one transaction with its parent, which no sweep would remove without it.
                    return Future.join(children.stream()
                                    .filter(child -> !child.equals(DELETED))
                                    .map(child -> zooKeeper.multi(List.of(delete(path + "/" + child))))
                                    .toList())
                            .compose(emptied -> zooKeeper.multi(List.of(delete(path + "/" + DELETED), delete(path))))
                            .mapEmpty();
                });
    }

    /** Every broker sweeps, so another may have removed a znode first. */
    private void onFailure(String id, Throwable cause) {
        if (cause instanceof ZooKeeperException || cause instanceof NoSuchElementException) {
            LOG.debug("The remote objects of topic {} stay for now: {}", id, cause.toString());
        } else {
            faults.warn(id, "The remote objects of the deleted topic {} stay for now: {}", id, cause.getMessage());
        }
    }

    private static Write delete(String path) {
        return Write.delete(path, Write.ANY_VERSION);
    }
}

package dev.klamm.share.state;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/** Asks ZooKeeper which topics exist. It has them by name only, so this reads them all. */
public final class StoredTopicIds {
    private static final int READS_AT_ONCE = 100;

    private StoredTopicIds() {}

    /** Has every topic that existed before the call and still does at its end. Fails if any is unreadable. */
    public static Future<Set<Uuid>> read(ZooKeeperClient zooKeeper) {
        Set<Uuid> ids = new HashSet<>();
        // Our ZooKeeper server may lag. A write goes through the leader, so later reads see all that preceded it.
        return zooKeeper
                .multi(List.of(Write.check(ZnodePaths.TOPICS, Write.ANY_VERSION)))
                .compose(synced -> zooKeeper.children(ZnodePaths.TOPICS))
                .compose(names -> ZooKeeperClient.inBatches(
                        names,
                        READS_AT_ONCE,
                        name -> zooKeeper
                                .get(ZnodePaths.topic(name))
                                .map(node -> node.map(found ->
                                        ids.add(TopicZnode.parse(found.data()).id())))))
                .map(ids);
    }
}

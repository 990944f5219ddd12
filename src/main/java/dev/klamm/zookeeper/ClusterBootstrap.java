package dev.klamm.zookeeper;

import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.znode.ClusterIdZnode;
import dev.klamm.zookeeper.znode.FeatureZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.Uuid;

/** Creates the znodes that must exist before a broker registers. Each step is idempotent, and brokers may race. */
public final class ClusterBootstrap {
    private ClusterBootstrap() {}

    /** Empty if no cluster was ever started here. */
    public static Future<Optional<String>> clusterId(ZooKeeperClient zooKeeper) {
        return zooKeeper
                .get(ZnodePaths.CLUSTER_ID)
                .map(found ->
                        found.map(node -> ClusterIdZnode.parse(node.data()).id()));
    }

    /** Creates the missing znodes in one transaction, and returns the cluster id. */
    public static Future<String> establish(ZooKeeperClient zooKeeper) {
        List<String> paths = new ArrayList<>(ZnodePaths.PERSISTENT);
        paths.add(ZnodePaths.FEATURE);
        paths.add(ZnodePaths.CLUSTER_ID);
        return zooKeeper.getAll(paths).compose(nodes -> {
            String id = nodes.get(paths.indexOf(ZnodePaths.CLUSTER_ID))
                    .map(node -> ClusterIdZnode.parse(node.data()).id())
                    .orElseGet(() -> Uuid.randomUuid().toString());
            List<Write> writes = new ArrayList<>();
            for (int i = 0; i < paths.size(); i++) {
                if (nodes.get(i).isEmpty()) {
                    writes.addAll(creationOf(paths.get(i), id));
                }
            }
            return zooKeeper
                    .multi(writes)
                    .map(id)
                    .recover(failure -> ZooKeeperException.is(failure, Reason.NODE_EXISTS)
                            ? establish(zooKeeper)
                            : Future.failedFuture(failure));
        });
    }

    /** Creates a node and its ancestors, where they are missing. */
    public static Future<Void> createPath(ZooKeeperClient zooKeeper, String path) {
        if (path.isEmpty()) {
            return Future.succeededFuture();
        }
        return zooKeeper
                .get(path)
                .compose(found -> found.isPresent()
                        ? Future.<Void>succeededFuture()
                        : createPath(zooKeeper, path.substring(0, path.lastIndexOf('/')))
                                .compose(parent -> zooKeeper.multi(List.of(Write.create(path))))
                                .<Void>mapEmpty()
                                .recover(failure -> ZooKeeperException.is(failure, Reason.NODE_EXISTS)
                                        ? Future.succeededFuture()
                                        : Future.failedFuture(failure)));
    }

    /** Returns a number, from 1 up, that is unique in the cluster. */
    public static Future<Integer> nextBrokerSequence(ZooKeeperClient zooKeeper) {
        return zooKeeper
                .multi(List.of(Write.set(ZnodePaths.BROKER_SEQUENCE, new byte[0], Write.ANY_VERSION)))
                .map(results -> results.get(0).version());
    }

    private static List<Write> creationOf(String path, String clusterId) {
        return switch (path) {
            case ZnodePaths.FEATURE -> List.of(Write.create(path, FeatureZnode.noneFinalized()));
            // A cluster that Klamm creates is finalized from the start, since it cannot be rolled back to Kafka.
            case ZnodePaths.CLUSTER_ID ->
                List.of(
                        Write.create(path, new ClusterIdZnode(clusterId).toBytes()),
                        Write.create(ZnodePaths.FINALIZED));
            default -> List.of(Write.create(path));
        };
    }
}

package dev.klamm.partition;

import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.LogDirEventZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the controller that some replicas here are offline, damaged or repaired. It then sends a full LeaderAndIsr to
 * learn which.
 */
public final class OfflineReport {
    private static final Logger LOG = LoggerFactory.getLogger(OfflineReport.class);
    private static final long RETRY_MS = 500;

    private OfflineReport() {}

    /** To be called on {@code loop}, which must be the ZooKeeper client's too. A duplicate report does no harm. */
    public static void send(Loop loop, ZooKeeperClient zooKeeper, int brokerId) {
        byte[] event = new LogDirEventZnode(brokerId).toBytes();
        zooKeeper
                .multi(List.of(Write.createSequential(ZnodePaths.LOG_DIR_EVENT_PREFIX, event)))
                .onFailure(failure -> {
                    if (ZooKeeperException.isTransient(failure)) {
                        loop.schedule(RETRY_MS, () -> send(loop, zooKeeper, brokerId));
                    } else {
                        LOG.error("Could not tell the controller of offline replicas: {}", failure.getMessage());
                    }
                });
    }
}

package dev.klamm.dashboard;

import dev.klamm.zookeeper.BorrowedCurator;
import dev.klamm.zookeeper.ZooKeeperSession;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxBuilder;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.EventBusOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.spi.cluster.zookeeper.ZookeeperClusterManager;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One clustered Vert.x, tied to one ZooKeeper session. The cluster manager does not survive the loss of its session, so
 * each session gets a new one under a new node id. Joining and leaving block.
 */
final class BusMembership {
    private static final Logger LOG = LoggerFactory.getLogger(BusMembership.class);
    private static final int JOIN_TIMEOUT_SECONDS = 20;
    private static final int LEAVE_TIMEOUT_SECONDS = 2;
    private static final int WORKERS = 2;

    private final BorrowedCurator curator;
    private final ZookeeperClusterManager manager;
    private final Vertx vertx;

    private BusMembership(BorrowedCurator curator, ZookeeperClusterManager manager, Vertx vertx) {
        this.curator = curator;
        this.manager = manager;
        this.vertx = vertx;
    }

    static BusMembership join(
            ZooKeeperSession session,
            int brokerId,
            ClusterBus.Address address,
            Function<VertxOptions, VertxBuilder> builder)
            throws TimeoutException {
        var options = new VertxOptions()
                .setEventLoopPoolSize(1)
                .setWorkerPoolSize(WORKERS)
                .setInternalBlockingPoolSize(WORKERS)
                .setUseDaemonThread(true)
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false))
                .setEventBusOptions(new EventBusOptions()
                        .setHost(address.host())
                        .setPort(address.port())
                        .setClusterPublicHost(address.advertisedHost()));
        BorrowedCurator curator = BorrowedCurator.of(session);
        var manager = new ZookeeperClusterManager(curator.forClusterBus(), brokerId + "_" + UUID.randomUUID());
        Future<Vertx> joining =
                builder.apply(options).withClusterManager(manager).buildClustered();
        try {
            return new BusMembership(curator, manager, joining.await(JOIN_TIMEOUT_SECONDS, TimeUnit.SECONDS));
        } catch (Exception e) {
            joining.onSuccess(Vertx::close);
            curator.close();
            throw e;
        }
    }

    EventBus eventBus() {
        return vertx.eventBus();
    }

    long sessionId() {
        return curator.sessionId();
    }

    /** A restarted broker's old node lingers until its session expires, so one id may have two nodes. */
    List<Integer> brokerIds() {
        return manager.getNodes().stream()
                .map(node -> Integer.valueOf(node.substring(0, node.indexOf('_'))))
                .distinct()
                .sorted()
                .toList();
    }

    void leave() {
        try {
            vertx.close().await(LEAVE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (Exception e) {
            LOG.debug("Left the cluster bus untidily; its nodes go with the session.", e);
        } finally {
            curator.close();
        }
    }
}

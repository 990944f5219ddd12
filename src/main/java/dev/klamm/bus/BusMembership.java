package dev.klamm.bus;

import dev.klamm.security.tls.TlsContext;
import dev.klamm.zookeeper.SessionCurator;
import dev.klamm.zookeeper.ZooKeeperSession;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxBuilder;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.EventBusOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.spi.cluster.zookeeper.ZookeeperClusterManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One clustered Vert.x, tied to one ZooKeeper session. The cluster manager does not survive the loss of its session, so
 * each session gets a new one under a new node id. Joining and leaving block.
 */
record BusMembership(SessionCurator curator, ZookeeperClusterManager manager, Vertx vertx) {
    private static final Logger LOG = LoggerFactory.getLogger(BusMembership.class);
    private static final int JOIN_TIMEOUT_SECONDS = 20;
    private static final int LEAVE_TIMEOUT_SECONDS = 2;
    private static final int WORKERS = 2;
    private static final String SUBSCRIPTIONS = "/__vertx.subs";

    static BusMembership join(
            ZooKeeperSession session,
            int brokerId,
            ClusterBus.Address address,
            Optional<TlsContext> tls,
            Function<VertxOptions, VertxBuilder> builder)
            throws Exception {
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
        SessionCurator curator = SessionCurator.of(session);
        try {
            evictEarlierNodes(curator.forClusterBus(), brokerId + "_");
            if (tls.isPresent()) {
                BusTls.prepare(options.getEventBusOptions(), tls.get(), curator.forClusterBus(), curator.sessionId());
            }
        } catch (Exception e) {
            curator.close();
            throw e;
        }
        var manager = new ZookeeperClusterManager(curator.forClusterBus(), brokerId + "_" + UUID.randomUUID());
        Future<Vertx> joining =
                builder.apply(options).withClusterManager(manager).buildClustered();
        try {
            Vertx vertx = joining.await(JOIN_TIMEOUT_SECONDS, TimeUnit.SECONDS);
            if (tls.isPresent()) {
                BusTls.admitBrokers(vertx.eventBus(), tls.get(), curator.forClusterBus())
                        .await(JOIN_TIMEOUT_SECONDS, TimeUnit.SECONDS);
            }
            return new BusMembership(curator, manager, vertx);
        } catch (Exception e) {
            joining.onSuccess(Vertx::close);
            curator.close();
            throw e;
        }
    }

    /** Deletes the bus nodes of this broker's earlier sessions, which would get some of its requests until expiry. */
    private static void evictEarlierNodes(CuratorFramework zooKeeper, String prefix) throws Exception {
        List<String> parents = new ArrayList<>(List.of("/cluster/nodes"));
        childrenOf(zooKeeper, SUBSCRIPTIONS).forEach(subject -> parents.add(SUBSCRIPTIONS + "/" + subject));
        for (String parent : parents) {
            for (String node : childrenOf(zooKeeper, parent)) {
                if (node.startsWith(prefix)) {
                    zooKeeper.delete().quietly().forPath(parent + "/" + node);
                }
            }
        }
    }

    private static List<String> childrenOf(CuratorFramework zooKeeper, String path) throws Exception {
        try {
            return zooKeeper.getChildren().forPath(path);
        } catch (KeeperException.NoNodeException e) {
            return List.of();
        }
    }

    EventBus eventBus() {
        return vertx.eventBus();
    }

    long sessionId() {
        return curator.sessionId();
    }

    List<Integer> brokerIds() {
        return manager.getNodes().stream()
                .map(node -> Integer.valueOf(node.substring(0, node.indexOf('_'))))
                .sorted()
                .toList();
    }

    void leave() {
        if (curator.hasExpired()) {
            curator.close(); // The cluster manager's cleanup then fails at once, instead of waiting to reconnect.
        }
        try {
            vertx.close().await(LEAVE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (Exception e) {
            LOG.debug("Left the cluster bus untidily; its nodes go with the session.", e);
        } finally {
            curator.close();
        }
    }
}

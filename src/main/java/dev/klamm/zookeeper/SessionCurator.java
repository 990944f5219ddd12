package dev.klamm.zookeeper;

import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/**
 * Curator on top of the broker's current session, for libraries that need it. It is of no use once that session has
 * expired. The broker does not open its session through Curator, because loading Curator would delay every start.
 */
public final class SessionCurator implements AutoCloseable {
    private static final int RETRIES = 3;
    private static final int RETRY_PAUSE_MS = 200;
    private static final int CONNECTION_WAIT_MS = 2000;

    private final ZooKeeperSession session;
    private final ZooKeeper handle;
    private final CuratorFramework curator;
    private final ZooKeeperSession.Observer relay = this::relay;
    private volatile @Nullable Watcher curatorsWatcher;

    private SessionCurator(ZooKeeperSession session, ZooKeeper handle) {
        this.session = session;
        this.handle = handle;
        this.curator = CuratorFrameworkFactory.builder()
                .connectString(session.connectString())
                .zookeeperFactory((connectString, timeoutMs, watcher, readOnly) -> {
                    curatorsWatcher = watcher;
                    return handle;
                })
                .sessionTimeoutMs(Integer.MAX_VALUE)
                .connectionTimeoutMs(CONNECTION_WAIT_MS)
                .retryPolicy(new RetryNTimes(RETRIES, RETRY_PAUSE_MS))
                .ensembleTracker(false)
                .aclProvider(aclsOf(session.security()))
                .defaultData(new byte[0])
                .build();
    }

    /** Blocks. Throws {@link IllegalStateException} between sessions. */
    public static SessionCurator of(ZooKeeperSession session) {
        var borrowed = new SessionCurator(session, session.currentHandle());
        borrowed.curator.start();
        session.observe(borrowed.relay);
        return borrowed;
    }

    public long sessionId() {
        return handle.getSessionId();
    }

    public boolean hasExpired() {
        return !handle.getState().isAlive();
    }

    /** A view whose paths lie under {@link ZnodePaths#CLUSTER_BUS}, away from Kafka's {@code /cluster}. */
    public CuratorFramework forClusterBus() {
        return curator.usingNamespace(ZnodePaths.CLUSTER_BUS.substring(1));
    }

    @Override
    public void close() {
        session.forget(relay);
        curator.close();
    }

    private static ACLProvider aclsOf(ZooKeeperSecurity security) {
        return new ACLProvider() {
            @Override
            public List<ACL> getDefaultAcl() {
                return security.aclOf(ZnodePaths.CLUSTER_BUS);
            }

            @Override
            public List<ACL> getAclForPath(String path) {
                return security.aclOf(path);
            }
        };
    }

    private void relay(SessionEvent event, ZooKeeper source) {
        Watcher watcher = curatorsWatcher;
        if (watcher != null && source.equals(handle)) {
            boolean connected = event == SessionEvent.STARTED || event == SessionEvent.RECONNECTED;
            watcher.process(new WatchedEvent(
                    EventType.None, connected ? KeeperState.SyncConnected : KeeperState.Disconnected, null));
        }
    }
}

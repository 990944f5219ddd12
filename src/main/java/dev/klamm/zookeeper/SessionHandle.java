package dev.klamm.zookeeper;

import java.io.IOException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.ZKClientConfig;

/**
 * ZooKeeper's client for one session. Closing a Curator replaces its handle's watcher and closes the handle. This
 * handle outlives the Curators that use it, so it ignores both calls, and only {@link #end} closes it.
 */
final class SessionHandle extends ZooKeeper {
    SessionHandle(String connectString, int timeoutMs, Watcher watcher, HostProvider servers, ZKClientConfig config)
            throws IOException {
        super(connectString, timeoutMs, watcher, false, servers, config);
    }

    @Override
    public synchronized void register(Watcher watcher) {}

    @Override
    public synchronized void close() {}

    @Override
    public boolean close(int waitMs) {
        return true;
    }

    void end() {
        try {
            super.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

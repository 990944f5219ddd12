package dev.klamm.zookeeper;

import java.io.IOException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.ZKClientConfig;

/** ZooKeeper's client for one session. Curator closes any handle that it is given, so only {@link #end} does here. */
final class SessionHandle extends ZooKeeper {
    SessionHandle(String connectString, int timeoutMs, Watcher watcher, HostProvider servers, ZKClientConfig config)
            throws IOException {
        super(connectString, timeoutMs, watcher, false, servers, config);
    }

    @Override
    public synchronized void close() {}

    @Override
    public boolean close(int waitMs) {
        return true;
    }

    void end() throws InterruptedException {
        super.close();
    }
}

package dev.klamm.zookeeper;

import java.io.IOException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.ZKClientConfig;

/** ZooKeeper's client for one session. Curator closes any handle that it is given, so only {@link #end} does here. */
final class SessionHandle extends ZooKeeper {
    SessionHandle(String connectString, int timeoutMs, Watcher watcher, HostProvider servers) throws IOException {
        super(connectString, timeoutMs, watcher, false, servers, withoutSasl());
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

    /** Looking for a JAAS section costs a reverse DNS lookup on every connection. */
    private static ZKClientConfig withoutSasl() {
        var config = new ZKClientConfig();
        config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
        return config;
    }
}

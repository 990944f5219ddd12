package dev.klamm.zookeeper.server;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.zookeeper.common.IOUtils;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.ZooKeeperServerListener;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;

/** A ZooKeeper server with no ensemble. */
record StandaloneServer(ZooKeeperServer server, ServerCnxnFactory port) implements EmbeddedZooKeeper.Server {
    private static final int DEFAULT_BACKLOG = -1;

    static StandaloneServer start(FileTxnSnapLog files, ServerCnxnFactory port, ServerFailure failure)
            throws IOException {
        var server =
                new ZooKeeperServer(
                        files,
                        EmbeddedZooKeeper.TICK_MS,
                        EmbeddedZooKeeper.MIN_SESSION_TIMEOUT_MS,
                        EmbeddedZooKeeper.MAX_SESSION_TIMEOUT_MS,
                        DEFAULT_BACKLOG,
                        withoutHistory(files),
                        "") {
                    @Override
                    public ZooKeeperServerListener getZooKeeperServerListener() {
                        return (thread, exitCode) -> {
                            failure.report("its thread " + thread + " has died");
                            setState(State.ERROR);
                        };
                    }

                    @Override
                    protected void registerMetrics() {} // Nothing reads them.

                    @Override
                    protected void registerJMX() {} // Starting the platform's MBean server would delay every start.
                };
        try {
            port.startup(server);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The start was interrupted.");
        }
        return new StandaloneServer(server, port);
    }

    /** ZooKeeper keeps its last 500 requests in memory, however large, for followers. A standalone server has none. */
    private static ZKDatabase withoutHistory(FileTxnSnapLog files) {
        return new ZKDatabase(files) {
            @Override
            public void addCommittedProposal(Request request) {}
        };
    }

    @Override
    public boolean isServing() {
        return server.isRunning();
    }

    @Override
    public void stop() {
        port.shutdown();
        IOUtils.closeStream(server.getTxnLogFactory()::close);
    }
}

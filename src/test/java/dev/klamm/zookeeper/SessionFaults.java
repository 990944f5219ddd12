package dev.klamm.zookeeper;

import org.apache.zookeeper.KeeperException;

/** Lets tests in other packages inject faults into a ZooKeeper session. */
public final class SessionFaults {
    private SessionFaults() {}

    /** Expires the session on the client while its ephemeral nodes remain, as after a long outage of ZooKeeper. */
    public static void abandon(ZooKeeperSession session) {
        session.currentHandle().getTestable().injectSessionExpiration();
    }

    public static void runOnEventThread(ZooKeeperSession session, Runnable task) {
        session.currentHandle().exists("/", false, (code, path, context, stat) -> task.run(), null);
    }

    /** The transaction that last added or removed a child of the node. */
    public static long pzxidOf(ZooKeeperSession session, String path) throws KeeperException, InterruptedException {
        return session.currentHandle().exists(path, false).getPzxid();
    }
}

package dev.klamm.zookeeper;

/** Lets tests of other packages reach the threads of ZooKeeper's client. */
public final class ZooKeeperThreads {
    private ZooKeeperThreads() {}

    public static void runOnEventThread(ZooKeeperSession session, Runnable task) {
        session.currentHandle().exists("/", false, (code, path, context, stat) -> task.run(), null);
    }
}

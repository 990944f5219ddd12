package dev.klamm.zookeeper;

/** Lets tests in other packages do to a session what only ZooKeeper can. */
public final class Sessions {
    private Sessions() {}

    /** The client gives the session up while its ephemeral nodes linger, as after a long outage of ZooKeeper. */
    public static void abandon(ZooKeeperSession session) {
        session.currentHandle().getTestable().injectSessionExpiration();
    }
}

package dev.klamm.zookeeper;

/** A change in the session with ZooKeeper. */
public enum SessionEvent {
    /** A session has begun: the first, or the one after {@link #EXPIRED}. It owns no ephemeral node yet. */
    STARTED,
    /** The connection is lost. The session and its ephemeral nodes may still exist. */
    DISCONNECTED,
    /** The same session is connected again. */
    RECONNECTED,
    /** The session is over. If ZooKeeper was down, its ephemeral nodes linger for one more session timeout. */
    EXPIRED
}

package dev.klamm.zookeeper;

import org.apache.zookeeper.client.ZKClientConfig;

/**
 * The longest reply that a ZooKeeper client accepts. A znode's children come in one reply, and the client drops its
 * connection on one that is too long, so the limit must have room for the names of all topics.
 */
final class ReplyLimit {
    /**
     * Holds a million of the longest topic names. ACLs, users and notifications have no limit of their own, and rely on
     * this too. The client allocates only as much as a reply needs.
     */
    static final int MIN_BYTES = 256 << 20;

    /** A name of 249 letters and its length, rounded up. */
    private static final long BYTES_PER_TOPIC = 256;

    private ReplyLimit() {}

    static int bytesFor(int maxPartitions) {
        return (int) Math.min(Integer.MAX_VALUE, Math.max(MIN_BYTES, maxPartitions * BYTES_PER_TOPIC));
    }

    /**
     * Changes this client alone, and keeps a higher limit from the system property. Setting that property would also let
     * the servers in this process accept requests that other members of their ensemble cannot read.
     */
    static void raise(ZKClientConfig client, int bytes) {
        int limit = Math.max(bytes, client.getInt(ZKClientConfig.JUTE_MAXBUFFER, 0));
        client.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(limit));
    }
}

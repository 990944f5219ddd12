package dev.klamm.zookeeper.znode;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A node as it was read.
 *
 * @param data empty where the node has none
 * @param czxid the transaction that created the node; for a registration, the broker's epoch
 * @param ephemeralOwner the owning session, or 0 for a persistent node
 */
@SuppressWarnings("ArrayRecordComponent") // Nodes are parsed, never compared.
public record Znode(byte[] data, int version, long czxid, long ephemeralOwner) {
    public String text() {
        return new String(data, UTF_8);
    }
}

package dev.klamm.zookeeper.znode;

import java.util.Optional;

/**
 * ZooKeeper's side of a broker's metadata counter. It is data, not a version or a zxid, so a copy of the tree keeps it.
 */
public record CounterZnode(long value) {
    /** A node that is absent counts as 0. */
    public static CounterZnode parse(Optional<Znode> node) {
        return node.map(found -> parse(found.data())).orElse(new CounterZnode(0));
    }

    public static CounterZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "a metadata counter", json -> new CounterZnode(json.getLong("value")));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1).put("value", value));
    }
}

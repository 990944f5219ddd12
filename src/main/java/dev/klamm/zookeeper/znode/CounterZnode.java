package dev.klamm.zookeeper.znode;

import java.util.Optional;

/**
 * A broker's metadata counter, as ZooKeeper stores it. The value is in the znode's data, since a znode version or a
 * zxid would not survive a copy of the tree to another ZooKeeper.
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

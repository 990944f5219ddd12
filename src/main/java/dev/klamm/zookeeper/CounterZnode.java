package dev.klamm.zookeeper;

import java.util.Optional;

/** ZooKeeper's side of a broker's metadata counter. It is data, not a version or a zxid, so a copy of the tree keeps it. */
public record CounterZnode(long value) {
    /** A node that is absent counts as 0. */
    public static CounterZnode parse(Optional<Znode> node) {
        return new CounterZnode(
                node.map(found -> ZnodeJson.parse(found.data(), "a metadata counter", json -> json.getLong("value")))
                        .orElse(0L));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1).put("value", value));
    }
}

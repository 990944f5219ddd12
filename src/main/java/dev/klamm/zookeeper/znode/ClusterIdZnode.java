package dev.klamm.zookeeper.znode;

import io.vertx.core.json.JsonObject;

/** The cluster id, which each log directory also stores. Unlike in other znodes, the JSON version is a string. */
public record ClusterIdZnode(String id) {
    public static ClusterIdZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "a cluster id", json -> new ClusterIdZnode(ZnodeJson.text(json, "id")));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(new JsonObject().put("version", "1").put("id", id));
    }
}

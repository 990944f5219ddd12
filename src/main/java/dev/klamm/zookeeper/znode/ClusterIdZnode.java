package dev.klamm.zookeeper.znode;

import io.vertx.core.json.JsonObject;

/** The cluster's id, which each log directory repeats. Its version is a string, unlike any other. */
public record ClusterIdZnode(String id) {
    public static ClusterIdZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "a cluster id", json -> new ClusterIdZnode(ZnodeJson.text(json, "id")));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(new JsonObject().put("version", "1").put("id", id));
    }
}

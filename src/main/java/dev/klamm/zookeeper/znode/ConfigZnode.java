package dev.klamm.zookeeper.znode;

import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.TreeMap;

/** The settings that one topic, broker, user or client overrides. */
public record ConfigZnode(Map<String, String> config) {
    /** A node with no data, such as a user that only has clients below it, overrides nothing. */
    public static ConfigZnode parse(byte[] data) {
        if (data.length == 0) {
            return new ConfigZnode(Map.of());
        }
        return ZnodeJson.parse(
                data,
                "an entity's config",
                json -> new ConfigZnode(ZnodeJson.textsByKey(json.getJsonObject("config", new JsonObject()))));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(
                ZnodeJson.ofVersion(1).put("config", new JsonObject(new TreeMap<String, Object>(config))));
    }
}

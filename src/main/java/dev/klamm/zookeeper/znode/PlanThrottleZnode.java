package dev.klamm.zookeeper.znode;

import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.TreeMap;

/**
 * How a plan has changed the settings of one topic or broker. It is written and deleted in one transaction with them.
 *
 * @param before the earlier values of the keys in {@code set}, without those that had none
 */
public record PlanThrottleZnode(Map<String, String> before, Map<String, String> set) {
    public static final PlanThrottleZnode NONE = new PlanThrottleZnode(Map.of(), Map.of());

    public static PlanThrottleZnode parse(byte[] data) {
        return ZnodeJson.parse(
                data,
                "a plan's throttle",
                json -> new PlanThrottleZnode(
                        ZnodeJson.textsByKey(json.getJsonObject("before")),
                        ZnodeJson.textsByKey(json.getJsonObject("set"))));
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1)
                .put("before", new JsonObject(new TreeMap<String, Object>(before)))
                .put("set", new JsonObject(new TreeMap<String, Object>(set))));
    }
}

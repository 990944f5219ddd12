package dev.klamm.zookeeper;

import io.vertx.core.json.JsonObject;

/** Kafka's finalized features. Klamm finalizes none there, since Kafka exits on one that it does not know. */
final class FeatureZnode {
    private static final int ENABLED = 1;

    private FeatureZnode() {}

    static byte[] noneFinalized() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(2).put("status", ENABLED).put("features", new JsonObject()));
    }
}

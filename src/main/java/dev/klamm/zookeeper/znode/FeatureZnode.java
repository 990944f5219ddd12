package dev.klamm.zookeeper.znode;

import io.vertx.core.json.JsonObject;

/** Kafka's finalized features. Kafka exits on one that it does not know. */
public final class FeatureZnode {
    private static final int ENABLED = 1;

    private FeatureZnode() {}

    public static byte[] noneFinalized() {
        return of(new JsonObject());
    }

    /** Has a feature that Kafka does not know, so that no Kafka broker can start in the cluster. */
    public static byte[] closedToKafka() {
        JsonObject level = new JsonObject().put("min_version_level", 1).put("max_version_level", 1);
        return of(new JsonObject().put("klamm.version", level));
    }

    private static byte[] of(JsonObject features) {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(2).put("status", ENABLED).put("features", features));
    }
}

package dev.klamm.broker;

import dev.klamm.config.LiveConfig;
import dev.klamm.metadata.Features;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;

/** Turns on {@link Features}, and the defaults of a finalized cluster, once the stored switch exists. */
final class FeatureWatch {
    private FeatureWatch() {}

    /** Completes after the first read. A later read that fails is repeated by the watch, with the next connection. */
    static Future<Void> start(ZooKeeperClient zooKeeper, Features features, LiveConfig config) {
        zooKeeper.watch(Znodes.FINALIZED, () -> read(zooKeeper, features, config));
        return read(zooKeeper, features, config);
    }

    private static Future<Void> read(ZooKeeperClient zooKeeper, Features features, LiveConfig config) {
        return zooKeeper
                .get(Znodes.FINALIZED)
                .onSuccess(stored -> stored.ifPresent(node -> {
                    config.onFinalized();
                    features.onFinalized();
                }))
                .mapEmpty();
    }
}

package dev.klamm.broker;

import dev.klamm.metadata.Features;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;

/** Turns {@link Features} on once the stored switch exists. */
final class FeatureWatch {
    private FeatureWatch() {}

    /** Completes after the first read. A later read that fails is repeated by the watch, with the next connection. */
    static Future<Void> start(ZooKeeperClient zooKeeper, Features features) {
        zooKeeper.watch(Znodes.FINALIZED, () -> read(zooKeeper, features));
        return read(zooKeeper, features);
    }

    private static Future<Void> read(ZooKeeperClient zooKeeper, Features features) {
        return zooKeeper
                .get(Znodes.FINALIZED)
                .onSuccess(stored -> stored.ifPresent(node -> features.onFinalized()))
                .mapEmpty();
    }
}

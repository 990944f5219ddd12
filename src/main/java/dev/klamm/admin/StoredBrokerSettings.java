package dev.klamm.admin;

import dev.klamm.config.LiveConfig;
import dev.klamm.config.LiveValues;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The broker settings under {@code /config/brokers}. */
public final class StoredBrokerSettings {
    static final String ALL_BROKERS = "<default>";

    private StoredBrokerSettings() {}

    /** Reads and applies the cluster-wide settings and this broker's. To be called on the client's loop. */
    public static Future<Void> load(ZooKeeperClient zooKeeper, LiveConfig live, int brokerId) {
        return read(zooKeeper, brokerId).map(values -> {
            live.apply(values);
            return null;
        });
    }

    public static Future<LiveValues> read(ZooKeeperClient zooKeeper, int brokerId) {
        return zooKeeper
                .getAll(List.of(pathOf(ALL_BROKERS), pathOf(Integer.toString(brokerId))))
                .map(nodes -> new LiveValues(valuesIn(nodes.get(0)), valuesIn(nodes.get(1))));
    }

    static String pathOf(String entityName) {
        return ZnodePaths.config(ZnodePaths.BROKER_ENTITIES, entityName);
    }

    static Map<String, String> valuesIn(Optional<Znode> node) {
        return node.map(found -> ConfigZnode.parse(found.data()).config()).orElse(Map.of());
    }
}

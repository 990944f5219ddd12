package dev.klamm.controller.mirror;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ConfigChangeZnode;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The znode of one topic's or broker's settings, as it was read. */
public record EntityConfig(String type, String name, Optional<Znode> node) {
    public static Future<EntityConfig> read(ZooKeeperClient zookeeper, String type, String name) {
        return zookeeper.get(ZnodePaths.config(type, name)).map(node -> new EntityConfig(type, name, node));
    }

    /** Empty if the znode is malformed, which the brokers that apply it report. */
    public Optional<Map<String, String>> values() {
        try {
            return Optional.of(
                    node.map(found -> ConfigZnode.parse(found.data()).config()).orElse(Map.of()));
        } catch (IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }

    /** The writes that store these values and tell the brokers, unless someone else has changed the znode since. */
    public List<Write> change(Map<String, String> values) {
        return values().equals(Optional.of(values))
                ? List.of()
                : List.of(
                        Write.put(ZnodePaths.config(type, name), node, new ConfigZnode(values).toBytes()),
                        Write.createSequential(
                                ZnodePaths.CONFIG_CHANGE_PREFIX, new ConfigChangeZnode(type, name).toBytes()));
    }
}

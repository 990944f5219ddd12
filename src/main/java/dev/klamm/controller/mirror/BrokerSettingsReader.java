package dev.klamm.controller.mirror;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Keeps each broker's own dynamic settings in the mirror, also those of a broker that is down. */
public final class BrokerSettingsReader extends MirrorReader {
    private final ZooKeeperClient zookeeper;
    private final ZooKeeperMirror mirror;

    public BrokerSettingsReader(ZooKeeperClient zookeeper, ZooKeeperMirror mirror) {
        this.zookeeper = zookeeper;
        this.mirror = mirror;
    }

    @Override
    Future<?> read() {
        return zookeeper
                .children(ZnodePaths.CONFIG + "/" + ZnodePaths.BROKER_ENTITIES)
                .compose(names -> {
                    List<String> ids = names.stream()
                            .filter(name -> name.matches("\\d{1,10}") && Long.parseLong(name) <= Integer.MAX_VALUE)
                            .toList();
                    List<Future<EntityConfig>> reads = ids.stream()
                            .map(id -> EntityConfig.read(zookeeper, ZnodePaths.BROKER_ENTITIES, id))
                            .toList();
                    return Future.all(reads).<Void>map(all -> {
                        Map<Integer, Map<String, String>> settings = new TreeMap<>();
                        reads.stream()
                                .map(Future::result)
                                .forEach(config -> config.values()
                                        .ifPresent(values -> settings.put(Integer.valueOf(config.name()), values)));
                        mirror.onBrokerSettingsRead(settings);
                        return null;
                    });
                });
    }
}

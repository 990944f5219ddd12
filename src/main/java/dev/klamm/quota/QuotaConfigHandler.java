package dev.klamm.quota;

import dev.klamm.zookeeper.ConfigWatcher;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Applies the quotas under one child of {@code /config}, and follows their changes. Runs on the watcher's loop. The
 * handlers for users, clients and ips share {@code known}.
 */
public record QuotaConfigHandler(
        String type, QuotaStore store, ClientQuotaManager quotas, Map<QuotaEntity, Map<String, Double>> known)
        implements ConfigWatcher.ChangeHandler {
    /** Returns before any quota is read. The ZooKeeper client must belong to the watcher's loop. */
    public static void start(ConfigWatcher watcher, ZooKeeperClient zooKeeper, ClientQuotaManager quotas) {
        Map<QuotaEntity, Map<String, Double>> known = new HashMap<>();
        for (String type : List.of(QuotaEntity.USERS, QuotaEntity.CLIENTS, QuotaEntity.IPS)) {
            watcher.subscribe(type, new QuotaConfigHandler(type, new QuotaStore(zooKeeper), quotas, known));
        }
    }

    @Override
    public Future<?> reread(Set<String> names) {
        return store.read(type, names).map(this::apply);
    }

    @Override
    public Future<?> rereadAll() {
        return store.readAll(type).map(all -> {
            known.keySet().removeIf(entity -> entity.type().equals(type));
            return apply(all);
        });
    }

    private QuotaRules apply(Map<QuotaEntity, Map<String, Double>> read) {
        known.putAll(read);
        known.values().removeIf(Map::isEmpty);
        var rules = new QuotaRules(known);
        quotas.apply(rules);
        return rules;
    }
}

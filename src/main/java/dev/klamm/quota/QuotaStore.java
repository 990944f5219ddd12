package dev.klamm.quota;

import static dev.klamm.quota.QuotaEntity.CLIENTS;
import static dev.klamm.quota.QuotaEntity.USERS;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads quotas from ZooKeeper, on the client's loop. It drops the credentials that a user's znode also holds. */
public record QuotaStore(ZooKeeperClient zooKeeper) {
    /** Kafka's quota on creating and deleting topics. It is shown and can be removed, but has no effect. */
    public static final String CONTROLLER_MUTATION_RATE = "controller_mutation_rate";

    private static final Logger LOG = LoggerFactory.getLogger(QuotaStore.class);

    public static boolean isQuota(String key) {
        return QuotaKey.named(key).isPresent() || key.equals(CONTROLLER_MUTATION_RATE);
    }

    /** Every entity under {@code /config/<type>}. */
    public Future<Map<QuotaEntity, Map<String, Double>>> readAll(String type) {
        return zooKeeper
                .children(ZnodePaths.CONFIG + "/" + type)
                .compose(names -> type.equals(USERS) ? withTheirClients(names) : Future.succeededFuture(names))
                .compose(names -> read(type, names));
    }

    /** The names are as in the paths. An entity with no node has no values. */
    public Future<Map<QuotaEntity, Map<String, Double>>> read(String type, Collection<String> names) {
        List<String> valid = names.stream()
                .filter(name -> QuotaEntity.at(type + "/" + name).isPresent())
                .toList();
        return zooKeeper
                .getAll(valid.stream()
                        .map(name -> ZnodePaths.config(type, name))
                        .toList())
                .map(nodes -> {
                    Map<QuotaEntity, Map<String, Double>> found = new LinkedHashMap<>();
                    for (int i = 0; i < valid.size(); i++) {
                        String path = type + "/" + valid.get(i);
                        found.put(QuotaEntity.at(path).orElseThrow(), quotasIn(path, nodes.get(i)));
                    }
                    return found;
                });
    }

    private Future<List<String>> withTheirClients(List<String> users) {
        List<Future<List<String>>> listings = users.stream()
                .map(user -> zooKeeper.children(ZnodePaths.config(USERS, user + "/" + CLIENTS)))
                .toList();
        return Future.all(listings).map(listed -> {
            List<String> names = new ArrayList<>(users);
            for (int i = 0; i < users.size(); i++) {
                for (String client : listings.get(i).result()) {
                    names.add(users.get(i) + "/" + CLIENTS + "/" + client);
                }
            }
            return names;
        });
    }

    /** Only warns of a malformed znode, so that the other entities' quotas still load. */
    private static Map<String, Double> quotasIn(String path, Optional<Znode> node) {
        Map<String, Double> quotas = new TreeMap<>();
        try {
            ConfigZnode.parse(node.map(Znode::data).orElse(new byte[0]))
                    .config()
                    .forEach((key, value) -> {
                        if (isQuota(key)) {
                            quotas.put(key, Double.valueOf(value));
                        }
                    });
        } catch (IllegalArgumentException unreadable) {
            LOG.warn("Not all quotas in {}/{} can be read. Set them again, or fix the znode.", ZnodePaths.CONFIG, path);
        }
        return quotas;
    }
}

package dev.klamm.security.sasl;

import dev.klamm.zookeeper.ConfigWatcher;
import dev.klamm.zookeeper.ConfigZnode;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.utils.internals.Sanitizer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This broker's copy of {@code /config/users}, so that logins go on while ZooKeeper is down. Any thread may read it. */
public final class ScramUsers {
    public static final String ENTITY_TYPE = "users";

    private static final Logger LOG = LoggerFactory.getLogger(ScramUsers.class);

    private final Map<String, Map<String, String>> byNodeName = new ConcurrentHashMap<>();

    /** Completes once all users are known. The client must belong to the watcher's loop. */
    public Future<Void> follow(ConfigWatcher watcher, ZooKeeperClient zooKeeper) {
        return watcher.follow(ENTITY_TYPE, new ConfigWatcher.Follower() {
            @Override
            public Future<?> reread(Set<String> entityNames) {
                return read(zooKeeper, entityNames);
            }

            @Override
            public Future<?> rereadAll() {
                return zooKeeper.children(Znodes.CONFIG + "/" + ENTITY_TYPE).compose(names -> {
                    byNodeName.keySet().retainAll(new HashSet<>(names));
                    return read(zooKeeper, names);
                });
            }
        });
    }

    Optional<ScramCredential> find(String user, String mechanism) {
        return Optional.ofNullable(byNodeName.get(Sanitizer.sanitize(user)))
                .map(values -> values.get(mechanism))
                .flatMap(ScramCredentials::parse);
    }

    /** Without the quotas, which share the node. */
    Map<String, String> credentialsOf(String user) {
        Map<String, String> values = new HashMap<>(byNodeName.getOrDefault(Sanitizer.sanitize(user), Map.of()));
        values.keySet().removeIf(key -> !key.startsWith("SCRAM-"));
        return values;
    }

    private Future<?> read(ZooKeeperClient zooKeeper, Collection<String> entityNames) {
        List<String> names =
                entityNames.stream().filter(name -> !name.contains("/")).toList();
        return zooKeeper
                .getAll(names.stream()
                        .map(name -> Znodes.config(ENTITY_TYPE, name))
                        .toList())
                .map(nodes -> {
                    for (int i = 0; i < names.size(); i++) {
                        byNodeName.put(names.get(i), valuesIn(names.get(i), nodes.get(i)));
                    }
                    return nodes;
                });
    }

    /** One garbled node must not lock all other users out. */
    private static Map<String, String> valuesIn(String name, Optional<Znode> node) {
        try {
            return node.map(found -> ConfigZnode.parse(found.data()).config()).orElse(Map.of());
        } catch (IllegalArgumentException e) {
            LOG.warn("{} is not valid, so that user cannot log in.", Znodes.config(ENTITY_TYPE, name));
            return Map.of();
        }
    }
}

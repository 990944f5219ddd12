package dev.klamm.admin;

import dev.klamm.quota.QuotaEntity;
import dev.klamm.quota.QuotaKey;
import dev.klamm.quota.QuotaStore;
import dev.klamm.zookeeper.ConfigWatcher;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.UserZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.quota.ClientQuotaAlteration.Op;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists and changes quotas, in the manner of {@link ConfigAdmin}. A user's credentials share the znode, so a change
 * keeps every key that it does not name, and is conditional on the version that it read.
 */
public final class QuotaAdmin {
    private static final Logger LOG = LoggerFactory.getLogger(QuotaAdmin.class);

    private final AdminCalls calls;
    private final ZooKeeperClient zooKeeper;
    private final ConfigWatcher watcher;

    /** {@code zooKeeper} must belong to the context. */
    public QuotaAdmin(Context context, ZooKeeperClient zooKeeper, ConfigWatcher watcher) {
        this.calls = new AdminCalls(context);
        this.zooKeeper = zooKeeper;
        this.watcher = watcher;
    }

    /** The entities that have a quota. */
    public Future<Map<QuotaEntity, Map<String, Double>>> list() {
        return calls.run(() -> {
            var reads = Stream.of(QuotaEntity.USERS, QuotaEntity.CLIENTS, QuotaEntity.IPS)
                    .map(new QuotaStore(zooKeeper)::readAll)
                    .toList();
            return Future.all(reads).map(done -> {
                Map<QuotaEntity, Map<String, Double>> all = new LinkedHashMap<>();
                reads.forEach(read -> all.putAll(read.result()));
                all.values().removeIf(Map::isEmpty);
                return all;
            });
        });
    }

    /** A change with no value removes its quota. */
    public Future<Void> alter(QuotaEntity entity, List<Op> changes, boolean validateOnly) {
        return calls.run(() -> {
            if (changes.stream().map(Op::key).distinct().count() < changes.size()) {
                throw new InvalidRequestException("The request names a quota more than once.");
            }
            changes.forEach(change -> check(entity, change));
            return validateOnly ? Future.succeededFuture() : store(entity, changes, AdminCalls.MAX_ATTEMPTS);
        });
    }

    private static void check(QuotaEntity entity, Op change) {
        if (change.key().equals(QuotaStore.CONTROLLER_MUTATION_RATE)) {
            if (change.value() != null) {
                throw new InvalidRequestException(change.key() + " has no effect in Klamm. See max.partitions.");
            }
            return;
        }
        QuotaKey key = QuotaKey.named(change.key())
                .filter(known -> known.appliesTo(entity))
                .orElseThrow(() -> new InvalidRequestException("'" + change.key() + "' is not a quota of "
                        + entity.type() + ". They have: "
                        + Stream.of(QuotaKey.values())
                                .filter(known -> known.appliesTo(entity))
                                .map(QuotaKey::key)
                                .toList()));
        if (change.value() != null && !key.allows(change.value())) {
            throw new InvalidRequestException(
                    key.key() + " must be " + key.expected() + ", and " + change.value() + " is not.");
        }
    }

    private Future<Void> store(QuotaEntity entity, List<Op> changes, int attempts) {
        List<String> paths = pathsDownTo(entity);
        return zooKeeper
                .getAll(paths)
                .compose(nodes -> zooKeeper.multi(writesOf(entity, changes, paths, nodes)))
                .transform(stored -> {
                    if (stored.succeeded()) {
                        LOG.info("Changed the quotas of {}/{}.", entity.type(), entity.name());
                        return AdminCalls.awaitApplied(watcher.catchUp());
                    }
                    return ConfigAdmin.isLostRace(stored.cause()) && attempts > 1
                            ? store(entity, changes, attempts - 1)
                            : Future.failedFuture(ConfigAdmin.explained(stored.cause()));
                });
    }

    /** The entity's path comes last, after the ancestors that may be missing. */
    private static List<String> pathsDownTo(QuotaEntity entity) {
        List<String> paths = new ArrayList<>();
        String path = ZnodePaths.CONFIG + "/" + entity.type();
        for (String segment : entity.name().split("/", -1)) {
            path += "/" + segment;
            paths.add(path);
        }
        return paths;
    }

    private static List<Write> writesOf(
            QuotaEntity entity, List<Op> changes, List<String> paths, List<Optional<Znode>> nodes) {
        List<Write> writes = new ArrayList<>();
        int last = paths.size() - 1;
        for (int i = 0; i < last; i++) {
            if (nodes.get(i).isEmpty()) {
                writes.add(Write.create(paths.get(i), new ConfigZnode(Map.of()).toBytes()));
            }
        }
        Map<String, String> before = StoredBrokerSettings.valuesIn(nodes.get(last));
        Map<String, String> values = new HashMap<>(before);
        for (Op change : changes) {
            if (change.value() == null) {
                values.remove(change.key());
            } else {
                values.put(
                        change.key(), QuotaKey.named(change.key()).orElseThrow().format(change.value()));
            }
        }
        writes.add(nodes.get(last)
                .map(node -> UserZnode.replace(paths.get(last), node, before, values))
                .orElse(Write.create(paths.get(last), new ConfigZnode(values).toBytes())));
        writes.add(AdminCalls.changeNotification(entity.type(), entity.name()));
        return writes;
    }
}

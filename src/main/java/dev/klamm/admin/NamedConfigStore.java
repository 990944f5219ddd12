package dev.klamm.admin;

import dev.klamm.admin.NamedConfigType.Storage;
import dev.klamm.config.ClientMetricsSubscriptions;
import dev.klamm.config.DescribedSetting;
import dev.klamm.config.GroupOverrides;
import dev.klamm.loop.FaultLog;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.ConfigWatcher;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.NamedConfigZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import io.vertx.core.json.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores the resources of one {@link NamedConfigType} in ZooKeeper, and keeps them in force on this broker. A resource
 * with no values has no znode. Everything here runs on the watcher's loop, to which the client must belong.
 */
public final class NamedConfigStore implements ConfigWatcher.ChangeHandler {
    private static final Logger LOG = LoggerFactory.getLogger(NamedConfigStore.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    private static final int READS_AT_ONCE = 500;
    /** Of all znodes together. Each broker loads them at its start, whatever its heap. */
    private static final int MAX_TOTAL_MIB = 4;

    private record Held(String name, int sizeBytes) {}

    private final NamedConfigType type;
    private final Storage storage;
    private final ZooKeeperClient zooKeeper;
    private final ConfigWatcher watcher;
    private final Map<String, Held> byNode = new HashMap<>();
    private long heldBytes;

    // These count against the limits too, or one request could create any number of resources side by side.
    private int creationsInFlight;
    private long growthInFlightBytes;

    NamedConfigStore(NamedConfigType type, ZooKeeperClient zooKeeper, ConfigWatcher watcher) {
        this.type = type;
        this.storage = type.storage();
        this.zooKeeper = zooKeeper;
        this.watcher = watcher;
    }

    public static NamedConfigStore of(GroupOverrides overrides, ZooKeeperClient zooKeeper, ConfigWatcher watcher) {
        return new NamedConfigStore(new GroupConfigType(overrides), zooKeeper, watcher);
    }

    public static NamedConfigStore of(
            ClientMetricsSubscriptions subscriptions, ZooKeeperClient zooKeeper, ConfigWatcher watcher) {
        return new NamedConfigStore(new ClientMetricsConfigType(subscriptions), zooKeeper, watcher);
    }

    /** Applies each later change. Any thread may call it. */
    public void follow() {
        watcher.subscribe(storage.entityType(), this);
    }

    @Override
    public Future<?> rereadAll() {
        return zooKeeper.children(parent()).compose(stored -> {
            Set<String> nodes = new HashSet<>(stored);
            nodes.addAll(byNode.keySet());
            return reread(nodes);
        });
    }

    @Override
    public Future<?> reread(Set<String> nodes) {
        return ZooKeeperClient.inBatches(
                List.copyOf(nodes),
                READS_AT_ONCE,
                node -> zooKeeper.get(pathOf(node)).map(found -> apply(node, found)));
    }

    List<String> names() {
        return byNode.values().stream().map(Held::name).sorted().toList();
    }

    List<DescribedSetting> defaults() {
        return type.describe(Map.of());
    }

    Future<List<DescribedSetting>> describe(String name) {
        String node = nodeOf(name);
        return zooKeeper.get(pathOf(node)).map(found -> type.describe(valuesIn(node, found)));
    }

    /** Completes once the change is in force on this broker. */
    Future<Void> change(String name, UnaryOperator<Map<String, String>> change, boolean validateOnly, int attempts) {
        String node = nodeOf(name);
        return AdminCalls.catchUp(zooKeeper)
                .compose(done -> zooKeeper.get(pathOf(node)))
                .compose(found -> {
                    Map<String, String> before = valuesIn(node, found);
                    var after = new NamedConfigZnode(name, change.apply(before));
                    checkLimits(found, after);
                    type.check(before, after.config());
                    boolean staysAbsent = found.isEmpty() && after.config().isEmpty();
                    return validateOnly || staysAbsent ? Future.<Void>succeededFuture() : store(node, found, after);
                })
                .recover(failure -> ConfigAdmin.isLostRace(failure) && attempts > 1
                        ? change(name, change, validateOnly, attempts - 1)
                        : Future.failedFuture(ConfigAdmin.explained(failure)));
    }

    private void checkLimits(Optional<Znode> found, NamedConfigZnode after) {
        if (after.config().isEmpty()) {
            return;
        }
        int sizeBytes = after.toBytes().length;
        if (sizeBytes > storage.maxBytes()) {
            throw new InvalidConfigurationException(
                    "The name and the settings take %d bytes, and the limit is %d. Shorten them."
                            .formatted(sizeBytes, storage.maxBytes()));
        }
        if (found.isEmpty() && byNode.size() + creationsInFlight >= storage.maxCount()) {
            throw new InvalidConfigurationException(
                    "The cluster has reached its limit of %d %s. Remove all settings of those that are no longer used."
                            .formatted(storage.maxCount(), storage.plural()));
        }
        int growthBytes = growthBytes(found, after);
        if (growthBytes > 0 && heldBytes + growthInFlightBytes + growthBytes > MAX_TOTAL_MIB << 20) {
            throw new InvalidConfigurationException(
                    "The cluster has reached its limit of %d MiB for %s. Remove the settings that are no longer used."
                            .formatted(MAX_TOTAL_MIB, storage.plural()));
        }
    }

    private static int growthBytes(Optional<Znode> found, NamedConfigZnode after) {
        return Math.max(
                0,
                after.toBytes().length - found.map(znode -> znode.data().length).orElse(0));
    }

    private Future<Void> store(String node, Optional<Znode> found, NamedConfigZnode after) {
        Write write = after.config().isEmpty()
                ? Write.delete(pathOf(node), found.orElseThrow().version())
                : Write.put(pathOf(node), found, after.toBytes());
        int creations = found.isEmpty() ? 1 : 0;
        int growthBytes = growthBytes(found, after);
        creationsInFlight += creations;
        growthInFlightBytes += growthBytes;
        return ClusterBootstrap.createPath(zooKeeper, parent())
                .compose(exists ->
                        zooKeeper.multi(List.of(write, AdminCalls.changeNotification(storage.entityType(), node))))
                .compose(stored -> {
                    LOG.info("Changed the settings of {}/{}.", storage.entityType(), Json.encode(after.name()));
                    return AdminCalls.awaitApplied(watcher.catchUp());
                })
                .andThen(outcome -> {
                    creationsInFlight -= creations;
                    growthInFlightBytes -= growthBytes;
                });
    }

    private @Nullable Void apply(String node, Optional<Znode> found) {
        Optional<NamedConfigZnode> content = contentOf(node, found);
        Held earlier = byNode.remove(node);
        heldBytes -= earlier == null ? 0 : earlier.sizeBytes;
        if (content.isPresent()) {
            NamedConfigZnode stored = content.get();
            var held = new Held(stored.name(), found.orElseThrow().data().length);
            byNode.put(node, held);
            heldBytes += held.sizeBytes;
            List<String> faults = type.apply(stored.name(), stored.config());
            if (!faults.isEmpty()) {
                FAULTS.warn(
                        pathOf(node),
                        "In the settings of {}/{}: {}",
                        storage.entityType(),
                        Json.encode(stored.name()),
                        String.join(" ", faults));
            }
        } else if (earlier != null) {
            type.apply(earlier.name, Map.of());
        }
        return null;
    }

    private Map<String, String> valuesIn(String node, Optional<Znode> found) {
        return contentOf(node, found).map(NamedConfigZnode::config).orElse(Map.of());
    }

    /** A malformed znode counts as having no values, so the next change replaces it. */
    private Optional<NamedConfigZnode> contentOf(String node, Optional<Znode> found) {
        Optional<NamedConfigZnode> content;
        try {
            content = found.map(znode -> NamedConfigZnode.parse(znode.data()))
                    .filter(parsed -> NamedConfigZnode.nodeName(parsed.name()).equals(node));
        } catch (IllegalArgumentException malformed) {
            content = Optional.empty();
        }
        if (found.isPresent() && content.isEmpty()) {
            FAULTS.warn(pathOf(node), "{} cannot be read, and is ignored. Set its values again.", pathOf(node));
        }
        return content;
    }

    private static String nodeOf(String name) {
        if (name.isEmpty()) {
            throw new InvalidRequestException("Name the group or the subscription. There are no defaults to set here.");
        }
        return NamedConfigZnode.nodeName(name);
    }

    private String parent() {
        return ZnodePaths.CONFIG + "/" + storage.entityType();
    }

    private String pathOf(String node) {
        return ZnodePaths.config(storage.entityType(), node);
    }
}

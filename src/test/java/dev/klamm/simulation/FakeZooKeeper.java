package dev.klamm.simulation;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** ZooKeeper's tree, with atomic multis and watches. {@link FakeSession} adds the network and the sessions. */
final class FakeZooKeeper {
    static final String CLUSTER_ID = "simulation";

    private final DisabledRule disabledRule;
    private final NavigableMap<String, Znode> nodes = new TreeMap<>();
    private final Map<String, Set<Runnable>> watches = new HashMap<>();
    private final List<BiConsumer<String, Znode>> observers = new ArrayList<>();
    private long lastZxid;
    private long lastSessionId;
    private int lastSequence;
    private long lastWriter;

    FakeZooKeeper(DisabledRule disabledRule) {
        this.disabledRule = disabledRule;
        for (String path : List.of(
                ZnodePaths.ADMIN,
                ZnodePaths.DELETE_TOPICS,
                ZnodePaths.BROKER_IDS,
                ZnodePaths.TOPICS,
                ZnodePaths.CONFIG,
                ZnodePaths.CONFIG_CHANGES,
                ZnodePaths.CONFIG + "/" + ZnodePaths.TOPIC_ENTITIES,
                ZnodePaths.ISR_CHANGES,
                ZnodePaths.LOG_DIR_EVENTS,
                ZnodePaths.PRODUCER_ID_BLOCK,
                ZnodePaths.INCARNATIONS,
                ZnodePaths.COUNTERS,
                ZnodePaths.UNTRUSTED,
                "")) {
            nodes.put(path, new Znode(new byte[0], 0, 0, ZooKeeperClient.NO_SESSION));
        }
        byte[] clusterId =
                JsonObject.of("version", "1", "id", CLUSTER_ID).toBuffer().getBytes();
        nodes.put(ZnodePaths.CLUSTER_ID, new Znode(clusterId, 0, 0, ZooKeeperClient.NO_SESSION));
    }

    Optional<Znode> get(String path) {
        return Optional.ofNullable(nodes.get(path));
    }

    /** The tree as a backup holds it. No session survives a restore, so the ephemeral nodes are left out. */
    Map<String, Znode> copy() {
        Map<String, Znode> copy = new TreeMap<>(nodes);
        copy.values().removeIf(node -> node.ephemeralOwner() != ZooKeeperClient.NO_SESSION);
        return copy;
    }

    /** To be called only after every session has ended. */
    void restore(Map<String, Znode> copy) {
        nodes.clear();
        nodes.putAll(copy);
    }

    List<String> children(String path) {
        List<String> names = new ArrayList<>();
        for (String below : descendants(path)) {
            if (below.lastIndexOf('/') == path.length()) {
                names.add(below.substring(path.length() + 1));
            }
        }
        return names;
    }

    /** For an observer: whether the write that it is seeing came from {@link #write}. */
    boolean isWrittenFromOutside() {
        return lastWriter == ZooKeeperClient.NO_SESSION;
    }

    /** A write from outside the cluster, as an operator's tool makes. */
    void write(Write... writes) {
        multi(List.of(writes), ZooKeeperClient.NO_SESSION);
    }

    List<Write.Result> multi(List<Write> writes, long sessionId) {
        Map<String, Optional<Znode>> before = new LinkedHashMap<>();
        List<Write.Result> results = new ArrayList<>();
        lastZxid++;
        for (Write write : writes) {
            String path = write instanceof Write.Create create && create.mode().isSequential()
                    ? "%s%010d".formatted(write.path(), lastSequence++)
                    : write.path();
            Reason refusal = refusal(write, path);
            if (refusal != null) {
                before.forEach((changed, node) -> nodes.compute(changed, (key, undone) -> node.orElse(null)));
                throw new ZooKeeperException(refusal, results.size(), path);
            }
            if (!(write instanceof Write.Check) && !RuleDisabler.dropsMark(disabledRule, write)) {
                before.putIfAbsent(path, get(path));
                apply(write, path, sessionId);
            }
            results.add(new Write.Result(path, get(path).map(Znode::version).orElse(Write.ANY_VERSION)));
        }
        lastWriter = sessionId;
        before.forEach(this::announce);
        return results;
    }

    /** Returns an action that cancels the watch. */
    Runnable watch(String path, Runnable listener) {
        Set<Runnable> listeners = watches.computeIfAbsent(path, first -> new LinkedHashSet<>());
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    /** The observer sees each node as it is created or set. */
    void observe(BiConsumer<String, Znode> observer) {
        observers.add(observer);
    }

    long openSession() {
        return ++lastSessionId;
    }

    void endSession(long sessionId) {
        List<Write> removals = new ArrayList<>();
        nodes.forEach((path, node) -> {
            if (node.ephemeralOwner() == sessionId) {
                removals.add(Write.delete(path, Write.ANY_VERSION));
            }
        });
        multi(removals, sessionId);
    }

    private Reason refusal(Write write, String path) {
        Znode node = nodes.get(path);
        if (write instanceof Write.Create) {
            return node != null ? Reason.NODE_EXISTS : nodes.containsKey(parentOf(path)) ? null : Reason.NO_NODE;
        }
        if (node == null) {
            return Reason.NO_NODE;
        }
        if (write instanceof Write.SetData set) {
            return versionRefusal(set.version(), node);
        }
        if (write instanceof Write.Delete delete) {
            return descendants(path).isEmpty() ? versionRefusal(delete.version(), node) : Reason.NOT_EMPTY;
        }
        return disabledRule == DisabledRule.ZOOKEEPER_IGNORES_CHECKS
                ? null
                : versionRefusal(((Write.Check) write).version(), node);
    }

    private static Reason versionRefusal(int expected, Znode node) {
        return expected == Write.ANY_VERSION || expected == node.version() ? null : Reason.BAD_VERSION;
    }

    private void apply(Write write, String path, long sessionId) {
        if (write instanceof Write.Create create) {
            long owner = create.mode().isEphemeral() ? sessionId : ZooKeeperClient.NO_SESSION;
            nodes.put(path, new Znode(create.data(), 0, lastZxid, owner));
        } else if (write instanceof Write.SetData set) {
            Znode old = nodes.get(path);
            nodes.put(path, new Znode(set.data(), old.version() + 1, old.czxid(), old.ephemeralOwner()));
        } else {
            nodes.remove(path);
        }
    }

    private void announce(String path, Optional<Znode> before) {
        Optional<Znode> after = get(path);
        after.ifPresent(node -> observers.forEach(observer -> observer.accept(path, node)));
        fire(path);
        if (!before.map(Znode::czxid).equals(after.map(Znode::czxid))) {
            fire(parentOf(path));
        }
    }

    private void fire(String path) {
        List.copyOf(watches.getOrDefault(path, Set.of())).forEach(Runnable::run);
    }

    private Set<String> descendants(String path) {
        return nodes.subMap(path + '/', path + (char) ('/' + 1)).keySet();
    }

    private static String parentOf(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }
}

package dev.klamm.admin;

import static dev.klamm.admin.AdminCalls.MAX_ATTEMPTS;
import static dev.klamm.zookeeper.ZooKeeperException.Reason.BAD_VERSION;
import static dev.klamm.zookeeper.ZooKeeperException.Reason.NODE_EXISTS;

import dev.klamm.security.sasl.ScramCredentialCache;
import dev.klamm.security.sasl.ScramCredentials;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.UserZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.ResourceNotFoundException;
import org.apache.kafka.common.errors.UnacceptableCredentialException;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.utils.internals.Sanitizer;

/**
 * Lists and changes the SCRAM users in {@code /config/users}. A user's node also holds its quotas, which stay as they
 * are. A refusal is one of Kafka's {@code ApiException}s, and changes nothing.
 */
public final class UserAdmin {
    private static final int MAX_NAME_CHARS = 1000;

    private final AdminCalls calls;
    private final ZooKeeperClient zooKeeper;
    private final Supplier<Future<Void>> applied;

    /**
     * Creates the admin.
     *
     * @param zooKeeper must belong to the context
     * @param applied completes once what is stored is in force here, which a change waits for
     */
    public UserAdmin(Context context, ZooKeeperClient zooKeeper, Supplier<Future<Void>> applied) {
        this.calls = new AdminCalls(context);
        this.zooKeeper = zooKeeper;
        this.applied = applied;
    }

    /** Every user that has a password, in order, with the iterations for each of its mechanisms. */
    public Future<Map<String, Map<ScramMechanism, Integer>>> list() {
        return calls.run(() -> zooKeeper
                .children(ZnodePaths.CONFIG + "/" + ScramCredentialCache.ENTITY_TYPE)
                .compose(names -> zooKeeper
                        .getAll(names.stream().map(UserAdmin::pathOf).toList())
                        .map(nodes -> usersIn(names, nodes))));
    }

    /** Sets the credentials that are present and deletes those that are empty, all or none. */
    public Future<Void> alter(String user, Map<ScramMechanism, Optional<ScramCredential>> changes) {
        return calls.run(() ->
                change(user, values -> changes.forEach((kind, change) -> apply(kind, change, values)), MAX_ATTEMPTS));
    }

    public Future<Void> addIfAbsent(String user, ScramMechanism kind, ScramCredential credential) {
        return calls.run(() -> change(
                user,
                values -> values.putIfAbsent(kind.mechanismName(), ScramCredentials.textOf(credential)),
                MAX_ATTEMPTS));
    }

    private static void apply(ScramMechanism kind, Optional<ScramCredential> change, Map<String, String> values) {
        if (change.isEmpty()) {
            if (values.remove(kind.mechanismName()) == null) {
                throw new ResourceNotFoundException("The user has no password for " + kind.mechanismName() + ".");
            }
            return;
        }
        int iterations = change.get().iterations();
        if (iterations < kind.minIterations() || iterations > kind.maxIterations()) {
            throw new UnacceptableCredentialException(
                    "The iterations must be from " + kind.minIterations() + " to " + kind.maxIterations() + ".");
        }
        values.put(kind.mechanismName(), ScramCredentials.textOf(change.get()));
    }

    private Future<Void> change(String user, Consumer<Map<String, String>> edit, int attempts) {
        if (user.isEmpty() || user.length() > MAX_NAME_CHARS || user.equals(".") || user.equals("..")) {
            throw new UnacceptableCredentialException(
                    "A user's name has 1 to " + MAX_NAME_CHARS + " characters, and is not . or ..");
        }
        String name = Sanitizer.sanitize(user);
        return AdminCalls.catchUp(zooKeeper)
                .compose(caughtUp -> zooKeeper.get(pathOf(name)))
                .compose(node -> store(name, node, edit))
                .transform(stored -> {
                    if (stored.succeeded()) {
                        return AdminCalls.awaitApplied(applied.get());
                    }
                    boolean lostRace = ZooKeeperException.is(stored.cause(), BAD_VERSION)
                            || ZooKeeperException.is(stored.cause(), NODE_EXISTS);
                    return lostRace && attempts > 1
                            ? change(user, edit, attempts - 1)
                            : Future.failedFuture(stored.cause());
                });
    }

    private Future<?> store(String name, Optional<Znode> node, Consumer<Map<String, String>> edit) {
        Map<String, String> before = StoredBrokerSettings.valuesIn(node);
        Map<String, String> after = new HashMap<>(before);
        edit.accept(after);
        if (after.equals(before)) {
            return Future.succeededFuture();
        }
        return zooKeeper.multi(List.of(
                node.map(found -> UserZnode.replace(pathOf(name), found, before, after))
                        .orElse(Write.create(pathOf(name), new ConfigZnode(after).toBytes())),
                AdminCalls.changeNotification(ScramCredentialCache.ENTITY_TYPE, name)));
    }

    private static Map<String, Map<ScramMechanism, Integer>> usersIn(List<String> names, List<Optional<Znode>> nodes) {
        Map<String, Map<ScramMechanism, Integer>> users = new TreeMap<>();
        for (int i = 0; i < names.size(); i++) {
            Map<String, String> values = StoredBrokerSettings.valuesIn(nodes.get(i));
            Map<ScramMechanism, Integer> iterations = new EnumMap<>(ScramMechanism.class);
            for (ScramMechanism kind : ScramMechanism.values()) {
                Optional.ofNullable(values.get(kind.mechanismName()))
                        .flatMap(ScramCredentials::parse)
                        .ifPresent(credential -> iterations.put(kind, credential.iterations()));
            }
            if (!iterations.isEmpty()) {
                users.put(Sanitizer.desanitize(names.get(i)), iterations);
            }
        }
        return users;
    }

    private static String pathOf(String nodeName) {
        return ZnodePaths.config(ScramCredentialCache.ENTITY_TYPE, nodeName);
    }
}

package dev.klamm.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The SCRAM user as whom each broker logs in to the others. A broker records it at each start, and the record stays
 * while the broker is down.
 *
 * @param mismatches the user of each broker that last started with another password than the stored one
 */
public record BrokerUsers(Map<Integer, String> byBroker, Map<Integer, String> mismatches, Set<Integer> registered) {
    public static Future<BrokerUsers> read(ZooKeeperClient zooKeeper) {
        return namesUnder(zooKeeper, ZnodePaths.LOGINS)
                .compose(names -> namesUnder(zooKeeper, ZnodePaths.LOGIN_MISMATCHES)
                        .compose(mismatches -> idsUnder(zooKeeper, ZnodePaths.BROKER_IDS)
                                .map(ids -> new BrokerUsers(names, mismatches, Set.copyOf(ids)))));
    }

    /** Records the user that the broker logs in as. An empty user removes the record. */
    public static Future<Void> record(ZooKeeperClient zooKeeper, int brokerId, Optional<String> user) {
        return store(zooKeeper, ZnodePaths.LOGINS, brokerId, user);
    }

    /** Records that the broker's password is not the user's stored one. An empty user removes the record. */
    public static Future<Void> recordMismatch(ZooKeeperClient zooKeeper, int brokerId, Optional<String> user) {
        return store(zooKeeper, ZnodePaths.LOGIN_MISMATCHES, brokerId, user);
    }

    /** Whether no broker is known to log in as the user. False until some broker has recorded its user. */
    public boolean isUnusedByBrokers(String user) {
        return !byBroker.isEmpty() && using(user).isEmpty();
    }

    /** Whether more than half of the user's brokers have a password mismatch, or no broker has recorded its user. */
    public boolean mostMismatch(String user) {
        List<Integer> all = using(user);
        long mismatched =
                all.stream().filter(id -> user.equals(mismatches.get(id))).count();
        return byBroker.isEmpty() || 2 * mismatched > all.size();
    }

    /** The brokers, running or not, that are known to log in as the user. */
    public List<Integer> using(String user) {
        return byBroker.keySet().stream()
                .filter(id -> user.equals(byBroker.get(id)))
                .sorted()
                .toList();
    }

    /** The registered brokers that may log in as the user. One with no record may be Kafka, or an older Klamm. */
    public List<Integer> runningWith(String user) {
        return registered.stream()
                .filter(id -> byBroker.getOrDefault(id, user).equals(user))
                .sorted()
                .toList();
    }

    /** As in "broker 1" or "brokers 1, 2". */
    public static String describe(List<Integer> ids) {
        return ids.stream()
                .map(String::valueOf)
                .collect(Collectors.joining(", ", ids.size() == 1 ? "broker " : "brokers ", ""));
    }

    private static Future<Void> store(ZooKeeperClient zooKeeper, String folder, int brokerId, Optional<String> user) {
        String path = folder + "/" + brokerId;
        return zooKeeper.get(path).compose(node -> {
            if (node.map(Znode::text).equals(user)) {
                return Future.succeededFuture();
            }
            Write write = user.map(name -> Write.put(path, node, name.getBytes(UTF_8)))
                    .orElse(Write.delete(path, Write.ANY_VERSION));
            return ClusterBootstrap.createPath(zooKeeper, folder)
                    .compose(parent -> zooKeeper.multi(List.of(write)))
                    .mapEmpty();
        });
    }

    private static Future<Map<Integer, String>> namesUnder(ZooKeeperClient zooKeeper, String folder) {
        return idsUnder(zooKeeper, folder)
                .compose(ids -> zooKeeper
                        .getAll(ids.stream().map(id -> folder + "/" + id).toList())
                        .map(nodes -> namesIn(ids, nodes)));
    }

    private static Future<List<Integer>> idsUnder(ZooKeeperClient zooKeeper, String path) {
        return zooKeeper
                .children(path)
                .map(names -> names.stream()
                        .filter(name -> name.matches("\\d{1,9}"))
                        .map(Integer::valueOf)
                        .toList());
    }

    private static Map<Integer, String> namesIn(List<Integer> ids, List<Optional<Znode>> nodes) {
        Map<Integer, String> names = new HashMap<>();
        for (int i = 0; i < ids.size(); i++) {
            int id = ids.get(i);
            nodes.get(i).ifPresent(node -> names.put(id, node.text()));
        }
        return names;
    }
}

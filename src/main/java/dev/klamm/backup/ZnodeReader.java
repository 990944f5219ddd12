package dev.klamm.backup;

import static java.util.Objects.requireNonNull;

import dev.klamm.zookeeper.SingleConnection;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.znode.ClusterIdZnode;
import dev.klamm.zookeeper.znode.ControllerEpochZnode;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.CompositeFuture;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads the {@link CopiedZnodes} a page at a time, so that the heap holds one page of data, and lists of names. */
public record ZnodeReader(SingleConnection connection) {
    /** Znodes per request. Even at ZooKeeper's limit of a megabyte each, they fit the client's limit for a response. */
    private static final int PAGE = 100;

    /** Everything, for a ZooKeeper that no broker uses. Its leader epochs are not read. */
    public MetadataCopy readAll() {
        var copy = new MetadataCopy(readStamp(0), new TreeMap<>());
        scan(page -> {
            page.forEach(znode -> copy.znodes().put(znode.path(), requireNonNull(znode.data())));
            return true;
        });
        return copy;
    }

    /** Fails with {@code NO_NODE} if ZooKeeper holds no cluster, as while it is being restored. */
    CopyStamp readStamp(int leaderEpoch) {
        List<Integer> counted = brokersBelow(ZnodePaths.COUNTERS);
        List<Optional<Znode>> counters = connection.call(zooKeeper ->
                zooKeeper.getAllSmall(counted.stream().map(ZnodePaths::counter).toList()));
        List<Optional<Znode>> nodes = connection.call(
                zooKeeper -> zooKeeper.getAllSmall(List.of(ZnodePaths.CLUSTER_ID, ZnodePaths.CONTROLLER_EPOCH)));
        return new CopyStamp(
                nodes.get(0)
                        .map(node -> ClusterIdZnode.parse(node.data()).id())
                        .orElseThrow(() -> new ZooKeeperException(
                                Reason.NO_NODE, ZooKeeperException.NO_OPERATION, ZnodePaths.CLUSTER_ID)),
                System.currentTimeMillis(),
                nodes.get(1)
                        .map(node -> ControllerEpochZnode.parse(node.data()).epoch())
                        .orElse(0),
                leaderEpoch,
                brokersBelow(ZnodePaths.BROKER_IDS),
                IntStream.range(0, counted.size())
                        .mapToObj(i -> new CopyStamp.BrokerCounter(
                                counted.get(i),
                                CounterZnode.parse(counters.get(i)).value()))
                        .toList());
    }

    /** The ids among the names of a znode's children. */
    public List<Integer> brokersBelow(String parent) {
        return connection.call(zooKeeper -> zooKeeper.children(parent)).stream()
                .filter(name -> name.matches("\\d{1,10}") && Long.parseLong(name) <= Integer.MAX_VALUE)
                .map(Integer::valueOf)
                .sorted()
                .toList();
    }

    /** Passes on every znode, until {@code pages} returns false. */
    void scan(Predicate<List<ZnodeChange>> pages) {
        Predicate<List<ZnodeChange>> existing = page ->
                pages.test(page.stream().filter(znode -> znode.data() != null).toList());
        for (CopiedZnodes.Tree tree : CopiedZnodes.TREES) {
            if (!scan(List.of(tree.root()), tree.depth(), existing)) {
                return;
            }
        }
    }

    /** Passes on these znodes, and returns false as soon as {@code pages} does. An ephemeral one counts as absent. */
    boolean read(List<String> paths, Predicate<List<ZnodeChange>> pages) {
        for (int from = 0; from < paths.size(); from += PAGE) {
            List<String> page = paths.subList(from, Math.min(paths.size(), from + PAGE));
            List<Optional<Znode>> nodes = connection.call(zooKeeper -> zooKeeper.getAllSmall(page));
            List<ZnodeChange> found = IntStream.range(0, page.size())
                    .mapToObj(i -> new ZnodeChange(
                            page.get(i),
                            nodes.get(i)
                                    .filter(node -> node.ephemeralOwner() == ZooKeeperClient.NO_SESSION)
                                    .map(Znode::data)
                                    .orElse(null)))
                    .toList();
            if (!pages.test(found)) {
                return false;
            }
        }
        return true;
    }

    private boolean scan(List<String> paths, int depth, Predicate<List<ZnodeChange>> pages) {
        boolean goesOn = read(paths, pages);
        for (int from = 0; goesOn && depth > 0 && from < paths.size(); from += PAGE) {
            goesOn = scan(childrenOf(paths.subList(from, Math.min(paths.size(), from + PAGE))), depth - 1, pages);
        }
        return goesOn;
    }

    /** The paths of all children of these znodes. */
    public List<String> childrenOf(List<String> parents) {
        List<List<String>> names = connection.call(zooKeeper ->
                Future.all(parents.stream().map(zooKeeper::children).toList()).map(CompositeFuture::list));
        return IntStream.range(0, parents.size())
                .boxed()
                .flatMap(i -> names.get(i).stream().map(name -> parents.get(i) + "/" + name))
                .toList();
    }
}

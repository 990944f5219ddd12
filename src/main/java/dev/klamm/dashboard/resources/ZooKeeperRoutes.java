package dev.klamm.dashboard.resources;

import dev.klamm.dashboard.records.Payload;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.common.PathUtils;
import org.jspecify.annotations.Nullable;

/** A view of the cluster's znodes that changes nothing and shows no credential. */
record ZooKeeperRoutes(ZooKeeperClient zooKeeper, WorkerPool workers) {
    private static final int MAX_DATA_BYTES = 1 << 20;
    private static final Listing<Child> CHILDREN = new Listing<>(Child::name);
    private static final Pattern NUMBER = Pattern.compile("\\d{1,10}");

    private record Child(String name, String path) {}

    private record Node(
            String path,
            @Nullable Payload data,
            boolean masked,
            int version,
            boolean ephemeral,
            Page<Child> children) {}

    List<Route> routes() {
        return List.of(Route.get("/zookeeper", RouteAccess.READ_ZOOKEEPER, this::node));
    }

    private Future<Node> node(HttpCall call) {
        var pager = CHILDREN.pager(call);
        String path = Objects.requireNonNullElse(call.find("path"), "/");
        try {
            PathUtils.validatePath(path);
        } catch (IllegalArgumentException e) {
            throw HttpError.badRequest(e.getMessage() + ".", "Give a path such as /brokers/ids.");
        }
        Future<Optional<Znode>> node = zooKeeper.get(path);
        Future<List<String>> children = zooKeeper.children(path);
        return Future.all(node, children)
                .recover(cause -> Future.failedFuture(
                        HttpError.unavailable("ZooKeeper did not give the node (" + cause.getMessage() + ").")))
                .compose(workers.then(both -> {
                    Znode found = node.result()
                            .orElseThrow(() -> HttpError.notFound("There is no node " + path + ".", "Start from /."));
                    ZnodeMasking.Result shown = ZnodeMasking.of(path, found.data());
                    return new Node(
                            path,
                            shown.data().hasRemaining() ? Payload.of(shown.data(), MAX_DATA_BYTES) : null,
                            shown.masked(),
                            found.version(),
                            found.ephemeralOwner() != ZooKeeperClient.NO_SESSION,
                            pager.apply(childrenOf(path, children.result())));
                }));
    }

    /** Numeric names are sorted by value. */
    private static Stream<Child> childrenOf(String path, List<String> names) {
        return names.stream()
                .sorted(Comparator.comparingLong(
                        name -> NUMBER.matcher(name).matches() ? Long.parseLong(name) : Long.MAX_VALUE))
                .map(name -> new Child(name, (path.equals("/") ? "" : path) + "/" + name));
    }
}

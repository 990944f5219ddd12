package dev.klamm.partition;

import dev.klamm.zookeeper.SessionEvent;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A ZooKeeper that completes reads at once, and that only the test changes. */
final class FixedZnodes implements ZooKeeperClient {
    private final Map<String, Znode> nodes = new HashMap<>();

    void put(String path, byte[] data) {
        nodes.put(path, new Znode(data, 0, 0, NO_SESSION));
    }

    @Override
    public Future<Optional<Znode>> get(String path) {
        return Future.succeededFuture(Optional.ofNullable(nodes.get(path)));
    }

    @Override
    public Future<List<String>> children(String path) {
        throw new UnsupportedOperationException("No replica lists znodes");
    }

    @Override
    public Future<List<Write.Result>> multi(List<Write> writes) {
        if (!writes.stream().allMatch(Write.Check.class::isInstance)) {
            throw new UnsupportedOperationException("These znodes are read-only");
        }
        return Future.succeededFuture(List.of());
    }

    @Override
    public Runnable watch(String path, Runnable listener) {
        return () -> {};
    }

    @Override
    public long sessionId() {
        return 1;
    }

    @Override
    public Runnable onSession(Consumer<SessionEvent> listener) {
        return () -> {};
    }

    @Override
    public void close() {}
}

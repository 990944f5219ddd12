package dev.klamm.testing;

import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperSession;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A session of a test's own, with calls that block. */
public final class ZooKeeperProbe implements AutoCloseable {
    private static final int TIMEOUT_MS = 30_000;

    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    private final Context context = vertx.getOrCreateContext();
    private final ZooKeeperSession session;
    private final ZooKeeperClient client;

    public ZooKeeperProbe(String connectString) {
        this(connectString, TIMEOUT_MS);
    }

    public ZooKeeperProbe(String connectString, int timeoutMs) {
        session = ZooKeeperSession.open(connectString, timeoutMs, 10);
        client = session.client(context);
    }

    public ZooKeeperSession session() {
        return session;
    }

    /** Runs the call on the client's event loop, and throws what it fails with. */
    public <T> T call(Function<ZooKeeperClient, Future<T>> call) {
        Promise<T> outcome = Promise.promise();
        context.runOnContext(ignored -> call.apply(client).onComplete(outcome));
        return outcome.future().await();
    }

    public Optional<Znode> get(String path) {
        return call(zooKeeper -> zooKeeper.get(path));
    }

    public List<String> children(String path) {
        return call(zooKeeper -> zooKeeper.children(path));
    }

    public List<Write.Result> write(Write... writes) {
        return call(zooKeeper -> zooKeeper.multi(List.of(writes)));
    }

    @Override
    public void close() {
        session.close();
        vertx.close().await();
    }
}

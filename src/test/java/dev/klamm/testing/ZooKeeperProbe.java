package dev.klamm.testing;

import dev.klamm.broker.Broker;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperSession;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A test's own ZooKeeper session, with blocking calls. */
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
        this(connectString, timeoutMs, Keyring.OPEN);
    }

    public ZooKeeperProbe(String connectString, Keyring secrets) {
        this(connectString, TIMEOUT_MS, secrets);
    }

    private ZooKeeperProbe(String connectString, int timeoutMs, Keyring secrets) {
        session = ZooKeeperSession.open(connectString, null, ZooKeeperSecurity.NONE.with(secrets), timeoutMs, 10);
        client = session.client(context);
    }

    /** Connects with the secret in the folder of the broker's embedded ZooKeeper, if it runs one. */
    public static ZooKeeperProbe of(Broker broker) {
        return new ZooKeeperProbe(broker.zooKeeperConnect(), secretsOf(broker.banner()));
    }

    public static ZooKeeperProbe of(BrokerProcess broker) {
        return new ZooKeeperProbe(broker.zooKeeperConnect(), secretsOf(broker.output()));
    }

    private static Keyring secretsOf(String banner) {
        Matcher folder = Pattern.compile("zookeeper .*, data in (.*)\\)").matcher(banner);
        return folder.find()
                ? Keyring.ofClient(Secret.NONE, Keyring.localSecretIn(Path.of(folder.group(1))))
                : Keyring.OPEN;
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

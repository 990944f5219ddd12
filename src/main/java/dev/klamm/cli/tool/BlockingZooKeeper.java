package dev.klamm.cli.tool;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperSession;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.time.Duration;
import java.util.function.Function;

/** A command's own session with a broker's external ZooKeeper, with calls that block. */
final class BlockingZooKeeper implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setFileSystemOptions(
                    new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false)));
    private final Context context = vertx.getOrCreateContext();
    private final ZooKeeperSession session;
    private final ZooKeeperClient client;

    private BlockingZooKeeper(BrokerConfig config, ZooKeeperSecurity security) {
        session = ZooKeeperSession.open(
                config.find(Settings.ZOOKEEPER_CONNECT).orElseThrow(),
                null,
                security,
                config.get(Settings.ZOOKEEPER_SESSION_TIMEOUT_MS),
                config.get(Settings.ZOOKEEPER_MAX_IN_FLIGHT_REQUESTS));
        client = session.client(context);
    }

    static BlockingZooKeeper to(BrokerConfig config, Duration timeout) throws InterruptedException {
        if (config.embedsZooKeeper()) {
            throw new CommandFailure(
                    Kind.USAGE,
                    "The file sets no zookeeper.connect, so it is not that of a Kafka broker on ZooKeeper.",
                    "Name the broker's server.properties. A cluster that Klamm created needs no migration.");
        }
        var zooKeeper = new BlockingZooKeeper(config, securityOf(config));
        if (!zooKeeper.session.awaitConnection(timeout.toMillis())) {
            zooKeeper.close();
            throw new CommandFailure(
                    Kind.UNREACHABLE,
                    "ZooKeeper at " + zooKeeper.session.connectString() + " does not answer.",
                    "Run this on the broker's machine, while ZooKeeper is up. --timeout waits longer.");
        }
        return zooKeeper;
    }

    private static ZooKeeperSecurity securityOf(BrokerConfig config) {
        try {
            return ZooKeeperSecurity.of(config);
        } catch (StartupException refusal) {
            throw new CommandFailure(Kind.FAILED, refusal.problem(), refusal.fix());
        }
    }

    Vertx vertx() {
        return vertx;
    }

    <T> T ask(Function<ZooKeeperClient, Future<T>> call) {
        return BatchingLoop.of(context).call(() -> call.apply(client)).await();
    }

    @Override
    public void close() {
        session.close();
        vertx.close().await();
    }
}

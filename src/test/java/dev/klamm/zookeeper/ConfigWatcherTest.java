package dev.klamm.zookeeper;

import static dev.klamm.testing.Clients.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import dev.klamm.zookeeper.znode.ConfigChangeZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigWatcherTest {
    private static final String ALL = "all";

    private final BlockingQueue<String> reads = new LinkedBlockingQueue<>();
    private final AtomicInteger failuresLeft = new AtomicInteger();
    private EmbeddedZooKeeper server;
    private ZooKeeperProbe broker;
    private ZooKeeperProbe operator;

    @BeforeEach
    void start(@TempDir Path directory) {
        server = EmbeddedZooKeeper.startStandalone(directory, Ports.free());
        broker = new ZooKeeperProbe(server.connectString());
        operator = new ZooKeeperProbe(server.connectString());
        operator.call(ClusterBootstrap::establish);
    }

    @AfterEach
    void stop() {
        operator.close();
        broker.close();
        server.close();
    }

    @Test
    void aHandlerGetsOnlyNewNotificationsOfItsType() throws InterruptedException {
        announce("users", "before");
        ConfigWatcher watcher = followUsers(Duration.ofHours(1));

        announce("topics", "orders");
        announce("users", "alice/clients/app");
        watcher.catchUp().await();
        assertThat(reads).containsExactly("alice/clients/app");

        reads.clear();
        operator.write(Write.createSequential(ZnodePaths.CONFIG_CHANGE_PREFIX, new byte[] {'?'}));
        assertThat(nextRead()).isEqualTo(ALL);
    }

    @Test
    void everythingIsReadAgainAfterALostSessionAndTheWatchGoesOn() throws InterruptedException {
        followUsers(Duration.ofHours(1));

        SessionFaults.abandon(broker.session());
        assertThat(nextRead()).isEqualTo(ALL);
        announce("users", "bob");
        assertThat(nextRead()).isEqualTo("bob");
    }

    @Test
    void aReadThatDidNotReachZooKeeperIsRepeated() throws InterruptedException {
        followUsers(Duration.ofHours(1));
        failuresLeft.set(1);

        announce("users", "bob");
        assertThat(List.of(nextRead(), nextRead())).containsExactly("bob", "bob");
    }

    @Test
    void oldNotificationsAreRemoved() throws InterruptedException {
        announce("topics", "before");
        followUsers(Duration.ofMillis(150));
        announce("users", "bob");

        assertThat(nextRead()).isEqualTo("bob");
        await().atMost(TIMEOUT)
                .until(() -> operator.children(ZnodePaths.CONFIG_CHANGES).isEmpty());
    }

    private ConfigWatcher followUsers(Duration notificationLifetime) {
        ConfigWatcher watcher = broker.call(zooKeeper -> Future.succeededFuture(new ConfigWatcher(
                Vertx.currentContext(), zooKeeper, ConfigWatcher.CONFIG_CHANGES, notificationLifetime)));
        watcher.subscribe("users", new ConfigWatcher.ChangeHandler() {
                    @Override
                    public Future<?> reread(Set<String> entityNames) {
                        reads.addAll(entityNames);
                        return failuresLeft.getAndDecrement() > 0
                                ? Future.failedFuture(new ZooKeeperException(
                                        ZooKeeperException.Reason.UNAVAILABLE, ZooKeeperException.NO_OPERATION, "test"))
                                : Future.succeededFuture();
                    }

                    @Override
                    public Future<?> rereadAll() {
                        reads.add(ALL);
                        return Future.succeededFuture();
                    }
                })
                .await();
        assertThat(reads.poll()).isEqualTo(ALL);
        return watcher;
    }

    private void announce(String type, String name) {
        operator.write(
                Write.createSequential(ZnodePaths.CONFIG_CHANGE_PREFIX, new ConfigChangeZnode(type, name).toBytes()));
    }

    private String nextRead() throws InterruptedException {
        return reads.poll(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }
}

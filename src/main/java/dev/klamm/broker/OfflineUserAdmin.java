package dev.klamm.broker;

import dev.klamm.admin.BrokerUserGuard;
import dev.klamm.admin.UserAdmin;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.StartupException;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.security.sasl.BrokerLogin;
import dev.klamm.security.sasl.BrokerScramUser;
import dev.klamm.security.sasl.ScramCredentialCache;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiFunction;

/** Manages SCRAM users with no broker, directly in ZooKeeper. A stopped embedded server is started temporarily. */
public final class OfflineUserAdmin {
    private OfflineUserAdmin() {}

    /** Blocks. Throws {@link StartupException} if ZooKeeper cannot be reached, and whatever the work fails with. */
    public static <T> T with(
            BrokerConfig config, Duration timeout, BiFunction<UserAdmin, BrokerUserGuard, Future<T>> work) {
        BrokerZooKeeper link = BrokerZooKeeper.openForCommand(config);
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        try {
            if (!link.connectsWithin(timeout.toMillis())) {
                throw new StartupException(
                        "ZooKeeper at " + link.describe() + " does not answer.",
                        "Start it. Of an embedded ensemble, a majority of the members must run, and all at its first start.");
            }
            Context context = vertx.getOrCreateContext();
            link.chroot()
                    .ifPresent(chroot -> link.withoutChroot(context, unrooted -> create(context, unrooted, chroot)));
            ZooKeeperClient zooKeeper = link.session().client(context);
            create(context, zooKeeper, ZnodePaths.CONFIG_CHANGES);
            create(context, zooKeeper, ZnodePaths.CONFIG + "/" + ScramCredentialCache.ENTITY_TYPE);
            return work.apply(
                            new UserAdmin(context, zooKeeper, Future::succeededFuture),
                            new BrokerUserGuard(context, zooKeeper, loginIn(config), false))
                    .await();
        } finally {
            link.close();
            vertx.close().await();
        }
    }

    /** Empty if the file lacks the JAAS entry, which often comes from the broker's environment. */
    private static Optional<BrokerScramUser> loginIn(BrokerConfig config) {
        String name = config.interBrokerListenerName();
        try {
            return config.listeners().stream()
                    .filter(listener -> listener.name().equals(name) && listener.hasSasl())
                    .findAny()
                    .flatMap(listener -> new BrokerLogin(config.forListener(name)).scramLogin());
        } catch (StartupException incomplete) {
            return Optional.empty();
        }
    }

    private static void create(Context context, ZooKeeperClient zooKeeper, String path) {
        BatchingLoop.of(context)
                .call(() -> ClusterBootstrap.createPath(zooKeeper, path))
                .await();
    }
}

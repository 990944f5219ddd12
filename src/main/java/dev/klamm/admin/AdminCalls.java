package dev.klamm.admin;

import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.ConfigChangeZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.TimeoutException;

/** The steps that administrative operations share. */
record AdminCalls(Context context) {
    /** The attempts at a conditional write to a config znode. Each failure means that another writer succeeded. */
    static final int MAX_ATTEMPTS = 50;

    private static final long APPLY_TIMEOUT_MS = 5_000;

    /** Runs the work with {@link Loop#call}, and reports an outage of ZooKeeper as an error that clients retry. */
    <T> Future<T> run(Supplier<Future<T>> work) {
        return BatchingLoop.of(context).call(() -> Loop.attempt(work).recover(AdminCalls::toKafkaError));
    }

    /** Our ZooKeeper server may lag. A write, even an empty one, makes it catch up with its leader. */
    static Future<?> catchUp(ZooKeeperClient zooKeeper) {
        return zooKeeper.multi(List.of(Write.check(ZnodePaths.CONFIG, Write.ANY_VERSION)));
    }

    static Write changeNotification(String type, String name) {
        return Write.createSequential(ZnodePaths.CONFIG_CHANGE_PREFIX, new ConfigChangeZnode(type, name).toBytes());
    }

    /** The change is already stored, so this succeeds even if the broker is slow to apply it. */
    static Future<Void> awaitApplied(Future<Void> applied) {
        return applied.timeout(APPLY_TIMEOUT_MS, TimeUnit.MILLISECONDS).otherwiseEmpty();
    }

    private static <T> Future<T> toKafkaError(Throwable failure) {
        UnexpectedErrors.stopBrokerUnlessClientCaused(failure);
        return Future.failedFuture(
                ZooKeeperException.isTransient(failure)
                        ? new TimeoutException("ZooKeeper does not answer. Try again.")
                        : failure);
    }
}

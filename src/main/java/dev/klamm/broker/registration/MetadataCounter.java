package dev.klamm.broker.registration;

import dev.klamm.config.StartupException;
import dev.klamm.log.dir.MetadataCounterFiles.Bounds;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects that ZooKeeper or this broker's disks were restored from an older copy. After each change of the cluster's
 * metadata, the broker increments a counter, first in ZooKeeper and then on its disks. A copy of either side from
 * before the change then has a lower value than the other side.
 *
 * <p>Each broker has a counter of its own, so nothing that other brokers do on an old ZooKeeper can make it look new.
 * Confined to one event loop.
 */
public final class MetadataCounter {
    private static final Logger LOG = LoggerFactory.getLogger(MetadataCounter.class);
    /** The pause between increments, so that a burst of changes shares one. */
    private static final long PAUSE_MS = 10;

    private static final long RETRY_MS = 500;
    /** The znodes that brokers act on directly, besides the metadata that the controller sends. */
    private static final List<String> WATCHED =
            List.of(ZnodePaths.PRODUCER_ID_BLOCK, ZnodePaths.CONFIG_CHANGES, ZnodePaths.FINALIZED);

    private final FaultLog faults = new FaultLog(LOG);
    private final Loop loop;
    private final ZooKeeperClient zooKeeper;
    private final BrokerIdentity identity;
    private final Function<Bounds, Future<Void>> storeOnDisks;
    private final Consumer<StartupException> onRefused;
    private volatile Bounds bounds;
    /** Completed by the next increment, for the callers of {@link #advance} since the current one began. */
    private @Nullable Promise<Void> nextIncrement;
    /**
     * True during an increment and the pause after it. Also true until the broker has registered, since the
     * registration must compare ZooKeeper's counter with the disks' before either changes.
     */
    private boolean busy = true;

    private boolean stopped;

    /**
     * Creates a counter that writes nothing until the broker has registered.
     *
     * @param found what the disks hold
     * @param storeOnDisks stores new bounds, and completes on the loop
     * @param onRefused is called if ZooKeeper's data was rolled back while the broker ran
     */
    public MetadataCounter(
            Loop loop,
            ZooKeeperClient zooKeeper,
            BrokerIdentity identity,
            Bounds found,
            Function<Bounds, Future<Void>> storeOnDisks,
            Consumer<StartupException> onRefused) {
        this.loop = loop;
        this.zooKeeper = zooKeeper;
        this.identity = identity;
        this.bounds = found;
        this.storeOnDisks = storeOnDisks;
        this.onRefused = onRefused;
    }

    /** Returns a refusal if ZooKeeper's counter is behind the disks'. The znode must have been read after the disks. */
    public static Optional<StartupException> refusal(int brokerId, Bounds onDisk, Optional<Znode> node) {
        long stored = CounterZnode.parse(node).value();
        return stored >= onDisk.confirmed()
                ? Optional.empty()
                : Optional.of(new StartupException(
                        "ZooKeeper's data is older than the log directories of broker " + brokerId + ": "
                                + ZnodePaths.counter(brokerId) + " stands at " + stored + ", and the disks have seen "
                                + onDisk.confirmed() + ".",
                        "Use the ZooKeeper that has the newest data. If that is lost, stop all brokers and run klamm"
                                + " restore for each: an older copy lacks topics, moves, leader epochs and producer ids"
                                + " that the logs depend on. Nothing was changed."));
    }

    /** Counts every change from the broker's first registration on. */
    public void start(MetadataCache metadata) {
        metadata.subscribe(image -> loop.execute(this::advance));
        WATCHED.forEach(path -> zooKeeper.watch(path, this::advance));
        identity.registered().thenRun(() -> loop.execute(this::incrementIfRequested));
    }

    public void stop() {
        stopped = true;
        zooKeeper.close();
    }

    /** Any thread may ask. */
    public Bounds bounds() {
        return bounds;
    }

    /** Requests an increment. Once it completes, a ZooKeeper that has lost an earlier write can be detected. */
    public Future<Void> advance() {
        Promise<Void> done = nextIncrement == null ? Promise.promise() : nextIncrement;
        nextIncrement = done;
        if (!busy) {
            incrementIfRequested();
        }
        return done.future();
    }

    private void incrementIfRequested() {
        Promise<Void> done = nextIncrement;
        nextIncrement = null;
        busy = done != null || stopped;
        if (done == null || stopped) {
            return;
        }
        zooKeeper
                .get(ZnodePaths.counter(identity.id()))
                .compose(this::increment)
                .onComplete(outcome -> {
                    if (outcome.failed()) {
                        onFailure(outcome.cause());
                    } else {
                        faults.ended(this, "{} is raised again.", ZnodePaths.counter(identity.id()));
                    }
                    loop.schedule(outcome.failed() ? RETRY_MS : PAUSE_MS, this::incrementIfRequested);
                    done.handle(outcome);
                });
    }

    /** The disks store the proposed value first, or a crash after the ZooKeeper write would make them look old. */
    private Future<Void> increment(Optional<Znode> node) {
        refusal(identity.id(), bounds, node).ifPresent(refusal -> {
            throw refusal;
        });
        long value = CounterZnode.parse(node).value() + 1;
        Write write = Write.put(ZnodePaths.counter(identity.id()), node, new CounterZnode(value).toBytes());
        return store(new Bounds(bounds.confirmed(), value))
                .compose(proposed -> zooKeeper.multi(List.of(write)))
                .compose(written -> store(new Bounds(value, value)));
    }

    private Future<Void> store(Bounds later) {
        bounds = later;
        return storeOnDisks.apply(later);
    }

    private void onFailure(Throwable cause) {
        UnexpectedErrors.stopBrokerIfError(cause);
        if (stopped) {
            return;
        }
        if (cause instanceof StartupException refusal) {
            stopped = true;
            onRefused.accept(refusal);
            return;
        }
        if (!ZooKeeperException.isTransient(cause)) {
            faults.warn(this, "Could not raise {}: {}", ZnodePaths.counter(identity.id()), cause.toString());
        }
        advance();
    }
}

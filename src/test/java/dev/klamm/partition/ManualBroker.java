package dev.klamm.partition;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.log.dir.LogManager;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.partition.storage.FileLogSource;
import dev.klamm.partition.throttle.ReplicationThrottles;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;

/** One broker's logs on real files. Its loop and its disk only queue their tasks, for the test to run. */
class ManualBroker implements Loop, BlockingExecutor {
    final BrokerConfig config;
    final TopicConfig defaults;
    final LogManager store;
    final FileLogSource logs;
    final BrokerContext context;
    private final Queue<Runnable> loopQueue;
    private final Queue<Runnable> diskQueue;
    private final LongSupplier clock;

    ManualBroker(
            int id,
            Map<String, String> settings,
            Queue<Runnable> loopQueue,
            Queue<Runnable> diskQueue,
            LongSupplier clock) {
        this.loopQueue = loopQueue;
        this.diskQueue = diskQueue;
        this.clock = clock;
        config = BrokerConfig.of(settings);
        defaults = TopicConfig.of(config, Map.of());
        store = LogManager.open(config);
        store.writeMetaProperties("cluster", id);
        store.recover();
        logs = new FileLogSource(store, this, work -> this, defaults, partition -> true);
        context = new BrokerContext(
                config,
                new BrokerIdentity(id, "cluster"),
                new MetadataCache(),
                new Features(),
                null,
                new RoleListeners(),
                new ReplicationThrottles(config.live(), id),
                null);
    }

    ReplicaManager newManager() {
        return new ReplicaManager(context, this, logs, this, null);
    }

    static void runAll(Queue<Runnable> queue) {
        while (!queue.isEmpty()) {
            queue.remove().run();
        }
    }

    @Override
    public long nowMs() {
        return clock.getAsLong();
    }

    @Override
    public long wallClockMs() {
        return clock.getAsLong();
    }

    @Override
    public void execute(Runnable task) {
        loopQueue.add(task);
    }

    /** Timers never fire. */
    @Override
    public Timer schedule(long delayMs, Runnable task) {
        return () -> {};
    }

    @Override
    public <T> Future<T> run(Callable<T> task) {
        Promise<T> outcome = Promise.promise();
        diskQueue.add(() -> {
            try {
                outcome.complete(task.call());
            } catch (Exception e) {
                outcome.fail(e);
            }
        });
        return outcome.future();
    }
}

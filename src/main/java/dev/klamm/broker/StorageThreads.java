package dev.klamm.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.log.dir.LogManager;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.partition.storage.StorageVerticle;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * The threads for blocking disk work, the decompression of large batches, and checkpoints. They are not Vert.x's
 * workers, which it interrupts when it closes: an interrupt closes the file channel that the thread is using.
 */
final class StorageThreads {
    /** For moves between log directories and other admin work. Logs use the threads of their own directory. */
    private static final int DISK_THREADS = 16;

    private static final long INSPECTION_INTERVAL_MS = 1_000;

    private final LogManager logManager;
    private final ExecutorService disk = pool("klamm-log-admin", DISK_THREADS);
    private final ExecutorService cpu =
            pool("klamm-decompress", Runtime.getRuntime().availableProcessors());
    private final ScheduledExecutorService checkpoints =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("klamm-checkpoint", true));

    @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures, and ends with its executor.
    StorageThreads(BrokerConfig config, LogManager logManager) {
        this.logManager = logManager;
        long intervalMs = Math.max(
                1,
                Math.min(
                        config.get(Settings.REPLICA_HIGH_WATERMARK_CHECKPOINT_INTERVAL_MS),
                        Math.min(
                                config.get(Settings.LOG_FLUSH_OFFSET_CHECKPOINT_INTERVAL_MS),
                                config.get(Settings.LOG_FLUSH_START_OFFSET_CHECKPOINT_INTERVAL_MS))));
        checkpoints.scheduleWithFixedDelay(
                () -> UnexpectedErrors.runOrStopBroker(logManager::checkpoint), intervalMs, intervalMs, MILLISECONDS);
        checkpoints.scheduleWithFixedDelay(
                () -> UnexpectedErrors.runOrStopBroker(logManager::inspect),
                INSPECTION_INTERVAL_MS,
                INSPECTION_INTERVAL_MS,
                MILLISECONDS);
    }

    StorageVerticle.Storage storage() {
        return new StorageVerticle.Storage(logManager, disk, cpu);
    }

    /** Completes once a checkpoint that is being written is done. */
    CompletionStage<Void> stop() {
        CompletableFuture<Void> idle = CompletableFuture.runAsync(() -> {}, checkpoints);
        checkpoints.shutdown();
        disk.shutdown();
        cpu.shutdown();
        return idle;
    }

    /** The queue is bounded by its users: a partition or a connection has at most a few tasks pending. */
    private static ExecutorService pool(String name, int threads) {
        var pool = new ThreadPoolExecutor(
                threads, threads, 30, SECONDS, new LinkedBlockingQueue<>(), new DefaultThreadFactory(name, true));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}

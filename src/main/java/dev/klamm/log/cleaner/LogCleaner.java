package dev.klamm.log.cleaner;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.log.io.BackgroundThreads;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metrics.Counter;
import dev.klamm.metrics.Metrics;
import java.io.IOException;
import java.util.Comparator;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the compactions that the owners of a broker's logs offer, the most urgent first, on threads of its own. */
public final class LogCleaner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogCleaner.class);
    private static final long MIN_BACKOFF_MS = 10;
    /** The offset maps get at most a quarter of the heap, whatever {@code log.cleaner.dedupe.buffer.size} allows. */
    private static final int HEAP_DIVISOR = 4;

    private final FaultLog faults = new FaultLog(LOG);
    private final Supplier<Stream<Compaction>> compactions;
    private final Supplier<BrokerConfig> config;
    private final int threadCount;
    private final ScheduledThreadPoolExecutor threads;
    private final CleanerThrottle throttle = new CleanerThrottle();
    private final Counter runs;
    private final Counter failures;
    private final Counter ioBytes;
    private final Counter freedBytes;

    /**
     * The settings are read at each use, so they may change.
     *
     * @param compactions the last one that each log has offered
     */
    public LogCleaner(Supplier<Stream<Compaction>> compactions, Supplier<BrokerConfig> config, Metrics metrics) {
        this.compactions = compactions;
        this.config = config;
        this.threadCount = config.get().get(Settings.LOG_CLEANER_THREADS);
        this.threads = new ScheduledThreadPoolExecutor(
                threadCount, BackgroundThreads.named("klamm-log-cleaner"), new ThreadPoolExecutor.DiscardPolicy());
        threads.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        runs = metrics.counter("klamm_compactions_total", "Compactions that ran to their end.");
        failures = metrics.counter("klamm_compaction_failures_total", "Compactions that failed.");
        ioBytes = metrics.counter("klamm_compaction_io_bytes_total", "Bytes that compaction read and wrote.");
        freedBytes = metrics.counter("klamm_compaction_freed_bytes_total", "Bytes by which compaction shrank logs.");
        metrics.gauge(
                "klamm_compaction_waiting_partitions",
                "Partitions that are due for compaction and wait for a thread.",
                () -> compactions.get().filter(Compaction::isOnOffer).count());
        metrics.gauge(
                "klamm_compaction_failing_partitions",
                "Partitions whose last compaction failed.",
                () -> compactions.get().filter(Compaction::hasFailed).count());
    }

    public void start() {
        if (config.get().get(Settings.LOG_CLEANER_ENABLE)) {
            for (int i = 0; i < threadCount; i++) {
                workLater();
            }
        }
    }

    /** It does not block. A running compaction ends when its log is detached. */
    @Override
    public void close() {
        threads.shutdown();
    }

    private void workLater() {
        long backoffMs = Math.max(MIN_BACKOFF_MS, config.get().get(Settings.LOG_CLEANER_BACKOFF_MS));
        var unused = threads.schedule(this::work, backoffMs, MILLISECONDS);
    }

    private void work() {
        try {
            for (Compaction next; !threads.isShutdown() && (next = mostUrgent()) != null; ) {
                Job job = new Job();
                if (next.claim()) {
                    run(next, job);
                }
            }
        } catch (RuntimeException | Error e) {
            UnexpectedErrors.stopBroker(e); // The executor would swallow the exception.
        } finally {
            workLater();
        }
    }

    private void run(Compaction compaction, Job job) {
        TopicPartition partition = compaction.files().partition();
        long startNanos = System.nanoTime();
        try {
            if (compaction.run(job)) {
                runs.increment();
                faults.ended(partition, "{} can be compacted again.", partition);
                LOG.info(
                        "Compacted {} below offset {} in {} ms, which freed {} bytes.",
                        partition,
                        compaction.files().cleanedOffset(),
                        (System.nanoTime() - startNanos) / 1_000_000,
                        job.shrunkBytes);
            }
        } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
            // A client's batch can cause either Error. If that stopped the broker, it would do so after each start.
            failures.increment();
            faults.error(partition, "Could not compact {}, and will try again later: {}", partition, e.toString());
        }
    }

    private @Nullable Compaction mostUrgent() {
        return compactions
                .get()
                .filter(Compaction::isOnOffer)
                .max(Comparator.comparingDouble(each -> each.plan().urgency()))
                .orElse(null);
    }

    private final class Job implements Compaction.Runner {
        /** The throttle is consulted this often, so that small batches do not each read the clock and the settings. */
        private static final int THROTTLE_EVERY_BYTES = 16 * 1024;

        private long bytesSinceThrottled;
        private long shrunkBytes;

        @Override
        public long wallClockMs() {
            return System.currentTimeMillis();
        }

        @Override
        public long keyBytes() {
            long allowedBytes = config.get().get(Settings.LOG_CLEANER_DEDUPE_BUFFER_SIZE);
            return Math.min(allowedBytes, Runtime.getRuntime().maxMemory() / HEAP_DIVISOR) / threadCount;
        }

        @Override
        public long pauseNanosAfter(int bytes) {
            ioBytes.add(bytes);
            bytesSinceThrottled += bytes;
            if (bytesSinceThrottled < THROTTLE_EVERY_BYTES) {
                return 0;
            }
            double bytesPerSecond = config.get().get(Settings.LOG_CLEANER_IO_MAX_BYTES_PER_SECOND);
            long pauseNanos = throttle.pauseNanosAfter(bytesSinceThrottled, bytesPerSecond, System.nanoTime());
            bytesSinceThrottled = 0;
            return pauseNanos;
        }

        @Override
        public void onShrunk(long bytes) {
            shrunkBytes += bytes;
            freedBytes.add(Math.max(0, bytes));
        }
    }
}

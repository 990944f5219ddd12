package dev.klamm.repair;

import dev.klamm.config.Settings;
import dev.klamm.metrics.Counter;
import dev.klamm.protocol.ScrubLogs;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;

/** Starts and stops this broker's scrubs and repairs. Any thread may use it. */
public final class LogScrubber {
    private static final long TICK_MS = 1000;
    /** A broker that has just started has recovery's aftermath and returning clients to serve. */
    private static final long FIRST_PASS_DELAY_MS = 60_000;

    private static final long STOP_TIMEOUT_MS = 5_000;

    private final RepairContext context;
    private final Map<Path, ScrubWorkers> workers = new HashMap<>();
    private final Map<Path, BackgroundScrub> passes = new LinkedHashMap<>();
    private final RepairScheduler repairs;
    private final Counter scrubbedBytes;
    private final long startedMs = ScrubWorkers.nowMs();

    private volatile boolean stopped;

    public LogScrubber(RepairContext context) {
        this.context = context;
        this.repairs = new RepairScheduler(context, this::workersOf);
        this.scrubbedBytes =
                context.metrics().counter("klamm_scrub_bytes_total", "Bytes of segments that were checked.");
        for (Path directory : context.config().logDirs()) {
            workers.put(directory, new ScrubWorkers(context));
            passes.put(
                    directory,
                    new BackgroundScrub(context, directory, workersOf(directory), scrubbedBytes, this::repairSoon));
        }
    }

    public void start() {
        context.metrics()
                .gauge(
                        "klamm_log_damaged_replicas",
                        "Replicas here that cannot serve some of their records.",
                        () -> context.logs().damageReports().size());
        context.metrics()
                .table(
                        "klamm_scrub_last_pass_timestamp_seconds",
                        "When the background scrub of a log directory last ended.",
                        table -> passes.forEach((directory, pass) -> {
                            if (pass.lastEndedMs() > 0) {
                                table.add(pass.lastEndedMs() / 1000.0, "dir", directory.toString());
                            }
                        }));
        context.logs().onDamageSuspected(this::repairSoon);
        onLoop(this::tick);
    }

    /** Begins to check and repair the logs now. It does not block. */
    public RequestedScrub scrub(ScrubLogs.Request request) {
        var scrub = new RequestedScrub(context, repairs, request, scrubbedBytes);
        scrub.start(this::workersOf);
        return scrub;
    }

    /** Blocks until the threads have ended, so that they write no file of a directory that is unlocked. */
    public void stop() {
        stopped = true;
        workers.values().forEach(ScrubWorkers::stop);
        long deadlineMs = ScrubWorkers.nowMs() + STOP_TIMEOUT_MS;
        try {
            for (ScrubWorkers each : workers.values()) {
                each.awaitStop(deadlineMs);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void repairSoon(TopicPartition partition) {
        onLoop(() -> repairs.attempt(partition, false));
    }

    private void tick() {
        long intervalMs = context.config().live().get(Settings.LOG_SCRUB_INTERVAL_MS);
        if (ScrubWorkers.nowMs() - startedMs >= Math.min(FIRST_PASS_DELAY_MS, intervalMs)) {
            passes.values().forEach(BackgroundScrub::runIfDue);
        }
        context.loop().schedule(TICK_MS, () -> onLoop(this::tick));
    }

    private void onLoop(Runnable task) {
        context.loop().execute(() -> {
            if (!stopped) {
                task.run();
            }
        });
    }

    private ScrubWorkers workersOf(Path directory) {
        return Objects.requireNonNull(workers.get(directory));
    }
}

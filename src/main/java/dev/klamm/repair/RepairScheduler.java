package dev.klamm.repair;

import dev.klamm.log.dir.StoredLog;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.metrics.Counter;
import dev.klamm.protocol.ScrubLogs.Finding;
import dev.klamm.repair.LogRepair.Outcome;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the attempts to repair each damaged log: one at once, and then more with a backoff. Confined to one loop. */
final class RepairScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(RepairScheduler.class);
    private static final long FIRST_RETRY_MS = 500;
    private static final long LONGEST_RETRY_MS = 30_000;

    private static final class Schedule {
        final LogRepair repair;
        final Backoff backoff = new Backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS);
        Future<?> lastAttempt = Future.succeededFuture();
        Loop.Timer retry = () -> {};

        Schedule(LogRepair repair) {
            this.repair = repair;
        }
    }

    private final RepairContext context;
    private final Function<Path, ScrubWorkers> workersOf;
    private final FaultLog faults = new FaultLog(LOG);
    private final Counter damagedSegments;
    private final Counter repairedSegments;
    private final Map<TopicPartition, Schedule> schedules = new HashMap<>();

    RepairScheduler(RepairContext context, Function<Path, ScrubWorkers> workersOf) {
        this.context = context;
        this.workersOf = workersOf;
        damagedSegments = context.metrics().counter("klamm_log_damaged_segments_total", "Segments found damaged.");
        repairedSegments = context.metrics().counter("klamm_log_repaired_segments_total", "Segments repaired.");
    }

    /** The future fails only if the broker stops. */
    Future<Outcome> attempt(TopicPartition partition, boolean acceptsLoss) {
        Schedule schedule = schedules.computeIfAbsent(
                partition, key -> new Schedule(new LogRepair(context, partition, damagedSegments, repairedSegments)));
        schedule.retry.cancel();
        Future<Outcome> attempt =
                schedule.lastAttempt.transform(done -> onRepairThread(partition, schedule.repair, acceptsLoss));
        schedule.lastAttempt = attempt;
        attempt.onSuccess(outcome -> {
            if (attempt.equals(schedule.lastAttempt)) {
                scheduleNext(partition, schedule, outcome);
            }
        });
        return attempt;
    }

    private void scheduleNext(TopicPartition partition, Schedule schedule, Outcome outcome) {
        boolean needsRepair = context.logs()
                .find(partition)
                .filter(log ->
                        !context.logs().isOffline(log) && !log.files().damage().isEmpty())
                .isPresent();
        if (needsRepair) {
            long delayMs = outcome.isWhole() ? 0 : schedule.backoff.nextMs();
            schedule.retry = context.loop().schedule(delayMs, () -> attempt(partition, false));
        } else {
            schedules.remove(partition);
        }
    }

    private Future<Outcome> onRepairThread(TopicPartition partition, LogRepair repair, boolean acceptsLoss) {
        StoredLog log = context.logs().find(partition).orElse(null);
        if (log == null) {
            return Future.succeededFuture(new Outcome(List.of(), false));
        }
        ScrubWorkers workers = workersOf.apply(log.directory());
        Promise<Outcome> outcome = Promise.promise();
        workers.repairs.execute(() -> {
            try {
                Outcome result = attemptOrReport(partition, repair, workers, acceptsLoss);
                context.loop().execute(() -> outcome.complete(result));
            } catch (CancellationException stopped) {
                context.loop().execute(() -> outcome.fail(stopped));
            }
        });
        return outcome.future();
    }

    private Outcome attemptOrReport(
            TopicPartition partition, LogRepair repair, ScrubWorkers workers, boolean acceptsLoss) {
        try {
            return repair.attempt(workers, acceptsLoss);
        } catch (CancellationException stopped) {
            throw stopped;
        } catch (IOException | RuntimeException e) {
            faults.error(partition, "{} cannot be checked yet: {}", partition, e.toString());
            return new Outcome(List.of(new Finding(partition.toString(), -1, -1, Finding.DAMAGED, e.toString())), true);
        }
    }
}

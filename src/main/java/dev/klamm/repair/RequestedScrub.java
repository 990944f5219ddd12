package dev.klamm.repair;

import dev.klamm.log.dir.StoredLog;
import dev.klamm.metrics.Counter;
import dev.klamm.protocol.ScrubLogs;
import dev.klamm.protocol.ScrubLogs.Finding;
import dev.klamm.repair.LogRepair.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** One scrub that an operator has asked for. It runs in all log directories at once. Any thread may use it. */
public final class RequestedScrub {
    private static final int MAX_FINDINGS = 1000;
    /** Another replica may need a moment to find the extent of its own damage. */
    private static final int MAX_RETRIES = 5;

    private static final long RETRY_MS = 500;

    private final RepairContext context;
    private final RepairScheduler repairs;
    private final ScrubLogs.Request request;
    private final Counter scrubbedBytes;
    private final AtomicLong checkedBytes = new AtomicLong();
    private final AtomicLong totalBytes = new AtomicLong();
    private final Set<Path> runningDirectories = ConcurrentHashMap.newKeySet();
    private final List<Finding> resolved = new ArrayList<>();
    private final List<Finding> unresolved = new ArrayList<>();

    private volatile boolean cancelled;

    RequestedScrub(RepairContext context, RepairScheduler repairs, ScrubLogs.Request request, Counter scrubbedBytes) {
        this.context = context;
        this.repairs = repairs;
        this.request = request;
        this.scrubbedBytes = scrubbedBytes;
    }

    /** It does not block. */
    void start(Function<Path, ScrubWorkers> workersOf) {
        context.logs().damaged().forEach((partition, report) -> {
            if (covers(partition)) {
                add(new Finding(partition.toString(), -1, -1, Finding.DAMAGED, report));
            }
        });
        runningDirectories.addAll(context.config().logDirs());
        for (Path directory : context.config().logDirs()) {
            ScrubWorkers workers = workersOf.apply(directory);
            workers.requested.execute(() -> run(directory, workers));
        }
    }

    public void cancel() {
        cancelled = true;
    }

    public synchronized ScrubLogs.Response progress() {
        for (Path directory : runningDirectories) {
            if (!context.logs().isOnline(directory) || context.logs().isStalled(directory)) {
                endUnfinished(directory, "it has failed, or hangs");
            }
        }
        boolean ended = runningDirectories.isEmpty();
        List<Finding> findings = ended
                ? Stream.concat(unresolved.stream(), resolved.stream())
                        .limit(MAX_FINDINGS)
                        .toList()
                : List.of();
        long total = totalBytes.get();
        return new ScrubLogs.Response(
                Errors.NONE.code(),
                ended,
                ended && unresolved.isEmpty(),
                Math.min(total, checkedBytes.get()),
                total,
                findings);
    }

    private void run(Path directory, ScrubWorkers workers) {
        List<StoredLog> logs = context.logs().logs().stream()
                .filter(log -> log.directory().equals(directory) && covers(log.partition()))
                .toList();
        logs.forEach(log -> totalBytes.addAndGet(log.files().sizeBytes()));
        try {
            for (StoredLog log : logs) {
                // A log that moves to another directory meanwhile has other files.
                for (StoredLog next = log; next != null; ) {
                    StoredLog scrubbed = next;
                    scrub(scrubbed, workers);
                    next = context.logs()
                            .find(log.partition())
                            .filter(now -> !now.equals(scrubbed))
                            .orElse(null);
                }
            }
            if (context.logs().isOnline(directory)) {
                runningDirectories.remove(directory);
            }
        } catch (RuntimeException e) {
            endUnfinished(directory, e instanceof CancellationException ? "the broker stops" : e.toString());
        }
    }

    private void scrub(StoredLog log, ScrubWorkers workers) {
        IntConsumer throttle = bytes -> {
            if (cancelled) {
                throw new CancellationException();
            }
            workers.throttle(bytes);
        };
        try {
            LogScan.run(log.files(), 0, throttle, (segment, needsRepair) -> {
                checkedBytes.addAndGet(segment.sizeBytes());
                scrubbedBytes.add(segment.sizeBytes());
                if (needsRepair) {
                    attempt(log, workers);
                }
            });
            finishRepair(log, workers);
        } catch (IOException e) {
            if (context.logs().find(log.partition()).equals(Optional.of(log))) {
                add(new Finding(log.partition().toString(), -1, -1, Finding.DAMAGED, "It cannot be read: " + e));
            }
        }
    }

    private void finishRepair(StoredLog log, ScrubWorkers workers) throws IOException {
        for (int retries = 0; !cancelled && !log.files().damage().isEmpty(); ) {
            Outcome outcome = attempt(log, workers);
            if (!outcome.mayChangeSoon() || retries == MAX_RETRIES) {
                outcome.findings().stream().filter(each -> !each.isResolved()).forEach(this::add);
                return;
            }
            if (!outcome.isWhole()) {
                retries++;
                workers.pause(RETRY_MS);
            }
        }
    }

    private Outcome attempt(StoredLog log, ScrubWorkers workers) throws IOException {
        Outcome outcome = workers.callPatiently(() -> repairs.attempt(log.partition(), request.acceptLoss()));
        outcome.findings().stream().filter(Finding::isResolved).forEach(this::add);
        return outcome;
    }

    private void endUnfinished(Path directory, String cause) {
        add(new Finding(
                "", -1, -1, Finding.DAMAGED, "The log directory " + directory + " was not checked: " + cause + "."));
        runningDirectories.remove(directory);
    }

    private synchronized void add(Finding finding) {
        List<Finding> findings = finding.isResolved() ? resolved : unresolved;
        if (findings.size() < MAX_FINDINGS) {
            findings.add(finding);
        }
    }

    private boolean covers(TopicPartition partition) {
        return request.topic() == null || request.topic().equals(partition.topic());
    }
}

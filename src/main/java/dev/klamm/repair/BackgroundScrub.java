package dev.klamm.repair;

import dev.klamm.config.Settings;
import dev.klamm.log.dir.StoredLog;
import dev.klamm.log.io.CheckpointFile;
import dev.klamm.loop.FaultLog;
import dev.klamm.metrics.Counter;
import dev.klamm.partition.throttle.ByteRateThrottle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The recurring pass over one log directory, in the order of its folders' names. It is paced to take half of its
 * interval. Its place is kept in a file, so that it goes on there after a restart.
 */
final class BackgroundScrub {
    static final String FILE = ".klamm-scrub";

    private static final Logger LOG = LoggerFactory.getLogger(BackgroundScrub.class);
    /** A pass goes on at a segment's start, so a segment must not take longer than brokers usually run. */
    private static final long MIN_BYTES_PER_SECOND = 4 << 20;

    private static final long STORE_INTERVAL_MS = 30_000;

    /**
     * How far the latest pass has come.
     *
     * @param lastEndedMs when a pass last ended, or 0
     * @param offset where the folder's next segment begins, or -1 once the pass has ended
     */
    private record Place(long beganMs, long lastEndedMs, String folder, long offset) {
        static final Place NONE = new Place(0, 0, "", -1);

        boolean hasEnded() {
            return offset < 0;
        }
    }

    private final RepairContext context;
    private final Path directory;
    private final ScrubWorkers workers;
    private final Consumer<TopicPartition> onDamage;
    private final Counter checkedBytes;
    private final FaultLog faults = new FaultLog(LOG);
    private final AtomicBoolean running = new AtomicBoolean();

    /** Null until the file has been read. */
    private volatile @Nullable Place place;

    private long storedAtMs;

    BackgroundScrub(
            RepairContext context,
            Path directory,
            ScrubWorkers workers,
            Counter checkedBytes,
            Consumer<TopicPartition> onDamage) {
        this.context = context;
        this.directory = directory;
        this.workers = workers;
        this.checkedBytes = checkedBytes;
        this.onDamage = onDamage;
    }

    /** When a pass last ended, or 0. It does not block. */
    long lastEndedMs() {
        Place now = place;
        return now == null ? 0 : now.lastEndedMs();
    }

    /** It does not block. */
    void runIfDue() {
        if (isDue(place) && context.logs().isOnline(directory) && running.compareAndSet(false, true)) {
            workers.background.execute(this::run);
        }
    }

    private boolean isDue(@Nullable Place last) {
        if (intervalMs() == 0 || last == null) {
            return intervalMs() > 0;
        }
        // A time in the future comes from a clock that was wrong.
        return !last.hasEnded() || Math.abs(System.currentTimeMillis() - last.beganMs()) >= intervalMs();
    }

    private void run() {
        try {
            Place last = place != null ? place : read();
            place = last;
            if (isDue(last)) {
                pass(last.hasEnded() ? new Place(System.currentTimeMillis(), last.lastEndedMs(), "", 0) : last);
            }
        } catch (CancellationException stopped) {
            store();
        } finally {
            running.set(false);
        }
    }

    private void pass(Place from) {
        place = from;
        storedAtMs = ScrubWorkers.nowMs();
        List<StoredLog> logs = context.logs().logs().stream()
                .filter(log -> log.directory().equals(directory))
                .sorted(Comparator.comparing(log -> log.partition().toString()))
                .toList();
        long totalBytes =
                logs.stream().mapToLong(log -> LogScan.costOf(log.files())).sum();
        var pace = new ByteRateThrottle(
                () -> Math.max(MIN_BYTES_PER_SECOND, (long) (totalBytes * 2000.0 / Math.max(1, intervalMs()))));
        IntConsumer throttle = bytes -> {
            if (intervalMs() == 0) {
                throw new CancellationException();
            }
            workers.throttle(pace, bytes);
            workers.throttle(bytes);
        };
        for (StoredLog log : logs) {
            int order = log.partition().toString().compareTo(from.folder());
            if (order >= 0) {
                scan(log, order == 0 ? from.offset() : 0, from, throttle);
            }
        }
        place = new Place(from.beganMs(), System.currentTimeMillis(), "", -1);
        store();
    }

    private void scan(StoredLog log, long fromOffset, Place pass, IntConsumer throttle) {
        TopicPartition partition = log.partition();
        try {
            LogScan.run(log.files(), fromOffset, throttle, (segment, needsRepair) -> {
                checkedBytes.add(segment.sizeBytes());
                if (needsRepair) {
                    onDamage.accept(partition);
                }
                place = new Place(pass.beganMs(), pass.lastEndedMs(), partition.toString(), segment.endOffset());
                if (ScrubWorkers.nowMs() - storedAtMs >= STORE_INTERVAL_MS) {
                    store();
                }
            });
        } catch (IOException e) {
            if (context.logs().find(partition).equals(Optional.of(log))) {
                faults.warn(partition, "{} cannot be scrubbed: {}", partition, e.toString());
            }
        }
    }

    /** A garbled file only makes a pass begin early. */
    private Place read() {
        try {
            List<Place> lines = CheckpointFile.read(
                    directory.resolve(FILE),
                    4,
                    fields -> new Place(
                            Long.parseLong(fields[0]),
                            Long.parseLong(fields[1]),
                            fields[2],
                            Long.parseLong(fields[3])));
            return lines == null || lines.isEmpty() ? Place.NONE : lines.get(0);
        } catch (IOException e) {
            return Place.NONE;
        }
    }

    private void store() {
        Place now = Objects.requireNonNull(place);
        storedAtMs = ScrubWorkers.nowMs();
        try {
            CheckpointFile.write(
                    directory.resolve(FILE),
                    List.of(now.beganMs() + " " + now.lastEndedMs() + " " + now.folder() + " " + now.offset()));
        } catch (IOException e) {
            faults.warn(directory, "{} cannot be written: {}", directory.resolve(FILE), e.toString());
        }
    }

    private long intervalMs() {
        return context.config().live().get(Settings.LOG_SCRUB_INTERVAL_MS);
    }
}

package dev.klamm.backup;

import static java.util.Objects.requireNonNull;

import dev.klamm.log.dir.LogManager;
import dev.klamm.log.io.BackgroundThreads;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metrics.Metrics;
import dev.klamm.protocol.BackUpMetadata;
import dev.klamm.zookeeper.SessionClient;
import dev.klamm.zookeeper.SingleConnection;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the copy in each log directory up to date, on a thread of its own. A round appends the znodes that have
 * changed. It streams a whole snapshot from ZooKeeper only after a new connection, after a failure, or once the journal
 * has outgrown the last one.
 *
 * <p>Each round first raises the broker's metadata counter, which fails on a ZooKeeper that is older than the disks. It
 * then reads over that same connection. So no copy is written from a ZooKeeper that the broker would refuse.
 */
public final class MetadataCopier {
    private static final Logger LOG = LoggerFactory.getLogger(MetadataCopier.class);

    static final long INTERVAL_MS = 2000;
    private static final long LAST_ROUND_TIMEOUT_MS = 10_000;
    private static final int PART_BYTES = 512 * 1024;

    /** This broker's metadata counter. {@code advance} is called on the loop, and {@code confirmed} on any thread. */
    public record OwnCounter(Supplier<Future<Void>> advance, LongSupplier confirmed) {}

    private final FaultLog faults = new FaultLog(LOG, FaultLog.INTERVAL_MS);
    private final Loop loop;
    private final SessionClient client;
    private final BrokerIdentity identity;
    private final OwnCounter counter;
    private final MetadataCache metadata;
    private final LogManager logs;
    private final List<DirectoryCopy> directories = new CopyOnWriteArrayList<>();
    private final ChangedZnodes changes = new ChangedZnodes();

    /** Its queue holds the next round, and at most one request for each connection. */
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(BackgroundThreads.named("klamm-metadata-copy"));

    /** The connection over which all changes since the intact files' snapshots were noticed. */
    private volatile @Nullable SingleConnection connection;

    private long copiedCounter = -1;
    private volatile boolean abandoned;

    /** It does nothing before {@link #start}. The client is for it alone, and belongs to the loop. */
    public MetadataCopier(
            Loop loop,
            SessionClient client,
            BrokerIdentity identity,
            OwnCounter counter,
            MetadataCache metadata,
            LogManager logs) {
        this.loop = loop;
        this.client = client;
        this.identity = identity;
        this.counter = counter;
        this.metadata = metadata;
        this.logs = logs;
        logs.directoryWork().forEach(work -> directories.add(new DirectoryCopy(work, loop::nowMs)));
    }

    /** The first round comes after an interval, so that it does not compete with the first clients. */
    @SuppressWarnings("FutureReturnValueIgnored") // A round reports its own failures.
    public void start(Metrics metrics) {
        metrics.gauge(
                "klamm_metadata_copy_age_seconds",
                "For how long the copy of the metadata in a log directory may have lacked a change; the longest.",
                () -> directories.stream().mapToLong(DirectoryCopy::ageMs).max().orElse(0) / 1000.0);
        thread.scheduleWithFixedDelay(
                () -> UnexpectedErrors.runOrStopBroker(() -> catchUp(false)),
                INTERVAL_MS,
                INTERVAL_MS,
                TimeUnit.MILLISECONDS);
    }

    /** Serves a part of a copy. A new download holds every change that was made before it was asked for. */
    public Future<BackUpMetadata.Response> download(BackUpMetadata.Request request) {
        try {
            return Future.fromCompletionStage(CompletableFuture.supplyAsync(() -> readPart(request), thread));
        } catch (RejectedExecutionException stopped) {
            return Future.succeededFuture(
                    BackUpMetadata.Response.refusal(Errors.BROKER_NOT_AVAILABLE, "the broker is stopping"));
        }
    }

    /** Runs a last round, as long as ZooKeeper responds, and then ends the thread. It blocks. */
    public void catchUpAndStop() {
        try {
            thread.submit(() -> catchUp(true)).get(LAST_ROUND_TIMEOUT_MS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("The copy of the metadata may lack the last changes: {}", e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        stop();
    }

    /** Fails the round under way, which leaves the files as of their last commit. It may be called again. */
    public void stop() {
        abandoned = true;
        thread.shutdown();
        SingleConnection last = connection;
        if (last != null) {
            last.close();
        }
    }

    private BackUpMetadata.Response readPart(BackUpMetadata.Request request) {
        boolean isNew = request.fileId() == BackUpMetadata.NEW_DOWNLOAD;
        if (isNew && !catchUp(true)) {
            return BackUpMetadata.Response.refusal(Errors.BROKER_NOT_AVAILABLE, "it cannot use ZooKeeper");
        }
        for (DirectoryCopy directory : directories) {
            Optional<BackUpMetadata.Response> part = directory.read(request, PART_BYTES);
            if (part.isPresent()) {
                return part.get();
            }
        }
        return BackUpMetadata.Response.refusal(Errors.SNAPSHOT_NOT_FOUND, "no log directory holds the copy");
    }

    /**
     * Returns whether ZooKeeper could be read.
     *
     * @param atOnce whether to run a round even if no change is known yet, and in directories that have just failed
     */
    private boolean catchUp(boolean atOnce) {
        long startMs = loop.nowMs();
        directories.removeIf(directory -> !logs.isOnline(directory.logDir()));
        try {
            SingleConnection current = connect();
            directories.forEach(DirectoryCopy::check);
            if (atOnce) {
                directories.forEach(DirectoryCopy::retryNow);
            }
            if (atOnce || isRoundDue()) {
                runRound(current);
            }
            directories.forEach(directory -> directory.onCaughtUp(startMs));
            faults.ended(this, "The metadata is copied again.");
            return true;
        } catch (RuntimeException e) {
            UnexpectedErrors.stopBrokerIfError(e);
            directories.forEach(DirectoryCopy::onChangesMissed);
            faults.warn(this, "The metadata cannot be copied. The last copy stays: {}", e.getMessage());
            return false;
        }
    }

    private SingleConnection connect() {
        SingleConnection current = connection;
        if (current == null) {
            loop.execute(() -> changes.watch(client));
        }
        if (current == null || !current.isOpen()) {
            directories.forEach(DirectoryCopy::onChangesMissed);
            current = new SingleConnection(loop, client);
            connection = current;
        }
        if (abandoned) {
            current.close();
        }
        return current;
    }

    /** The counter also rises with the controller's metadata, and a restore compares it with that of the stamp. */
    private boolean isRoundDue() {
        boolean hasChanged = !changes.isEmpty() || counter.confirmed().getAsLong() > copiedCounter;
        return directories.stream().anyMatch(each -> each.isDueForSnapshot() || (hasChanged && each.isIntact()));
    }

    /**
     * The order matters. The counter's write makes our ZooKeeper server catch up with the image, and the events of all
     * changes before the stamp have arrived once the stamp has.
     */
    private void runRound(SingleConnection current) {
        changes.compareWith(metadata.image());
        current.call(zooKeeper -> counter.advance().get());
        var reader = new ZnodeReader(current);
        CopyStamp stamp = reader.readStamp(changes.leaderEpoch());
        if (!stamp.clusterId().equals(identity.clusterId())) {
            throw new IllegalStateException("ZooKeeper holds another cluster");
        }
        Optional<List<String>> changed = changes.take();
        if (changed.isEmpty()) {
            directories.forEach(DirectoryCopy::onChangesMissed);
        }
        Map<Boolean, List<DirectoryCopy>> bySnapshot =
                directories.stream().collect(Collectors.partitioningBy(DirectoryCopy::isDueForSnapshot));
        List<DirectoryCopy> appended = requireNonNull(bySnapshot.get(false));
        if (appended.stream().anyMatch(DirectoryCopy::isIntact)) {
            reader.read(changed.orElseThrow(), page -> addTo(appended, page));
            appended.forEach(directory -> directory.commit(stamp));
        }
        List<DirectoryCopy> rewritten = requireNonNull(bySnapshot.get(true));
        if (!rewritten.isEmpty()) {
            rewritten.forEach(DirectoryCopy::beginSnapshot);
            reader.scan(page -> addTo(rewritten, page));
            rewritten.forEach(directory -> directory.commit(stamp));
        }
        copiedCounter = stamp.counterOf(identity.id());
    }

    /** Returns whether any of the directories still takes changes. */
    private static boolean addTo(List<DirectoryCopy> targets, List<ZnodeChange> page) {
        boolean anyLeft = false;
        for (DirectoryCopy target : targets) {
            anyLeft |= target.add(page);
        }
        return anyLeft;
    }
}

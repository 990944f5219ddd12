package dev.klamm.log.dir;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.OpenFileLimit;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.log.cleaner.Compaction;
import dev.klamm.log.files.EndOffsetFile;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.io.BackgroundThreads;
import dev.klamm.log.io.DirectoryExecutor;
import dev.klamm.log.io.DiskFullException;
import dev.klamm.log.io.DiskSpace;
import dev.klamm.log.io.FileDescriptors;
import dev.klamm.log.io.IoStep;
import dev.klamm.log.io.OpenFileCache;
import dev.klamm.log.producer.ProducerIdCount;
import dev.klamm.log.segment.Segment;
import dev.klamm.metrics.Histogram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All logs of one broker. Any thread may use it, and most methods block. Up to {@link #recover}, a failure that leaves
 * no directory is a {@link StartupException}. After that, a failure takes its directory offline and is thrown as a
 * {@link KafkaStorageException}.
 */
public final class LogManager implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogManager.class);

    /** Closing is mostly fsync, and a file system commits concurrent ones together. */
    private static final int CLOSING_THREADS = 16;
    /** Recovery is many small reads, which a cold disk serves best several at a time. */
    private static final int MIN_RECOVERY_THREADS = 8;

    private final BrokerConfig config;
    private final LogDirLocks locks;
    private final long boot;
    private final List<Consumer<Path>> offlineListeners = new CopyOnWriteArrayList<>();
    private final LogPlacement placement;
    private final LogMoves moves;
    private final ProducerIdCount producerIds;
    private volatile List<LogDirectory> directories = List.of();
    private volatile OptionalLong intactIncarnation = OptionalLong.empty();
    private volatile Consumer<TopicPartition> damageListener = partition -> {};
    private volatile boolean registered;
    private boolean closed;

    /** A log that has a directory, and no files yet. */
    public final class NewLog {
        private final TopicPartition partition;
        private final LogDirectory directory;

        private NewLog(TopicPartition partition, LogDirectory directory) {
            this.partition = partition;
            this.directory = directory;
        }

        public DirectoryExecutor work() {
            return directory.work();
        }

        /** Makes the log, empty. It is on disk after its first flush. */
        public StoredLog create(Uuid topicId) {
            try {
                return directory.create(partition, topicId);
            } catch (IOException e) {
                throw directory.offlineAfter(e);
            } finally {
                placement.release(partition);
            }
        }
    }

    private LogManager(BrokerConfig config, LogDirLocks locks, long boot) {
        this.config = config;
        this.locks = locks;
        this.boot = boot;
        this.producerIds = new ProducerIdCount(Capacity.of(Limit.PRODUCER_IDS, config, Limit::heapBytesForLimits));
        this.placement = new LogPlacement(config.live());
        this.moves = new LogMoves(() -> directories, config.logDirs(), placement);
    }

    /** Creates and locks the directories, and reads their {@code meta.properties}. It touches no log. */
    public static LogManager open(BrokerConfig config) {
        return open(config, EndOffsetFile.currentBoot());
    }

    static LogManager open(BrokerConfig config, long boot) {
        return new LogManager(config, LogDirLocks.take(config.logDirs()), boot);
    }

    /** The identity that {@link #open} would find, with the same errors. It is safe while a broker runs. */
    public static LogDirIdentity inspect(BrokerConfig config) {
        return LogDirLocks.preview(config.logDirs());
    }

    public LogDirIdentity dirIdentity() {
        return locks.dirIdentity();
    }

    /** Writes {@code meta.properties}. The caller has checked that no other broker or cluster owns the directories. */
    public synchronized void writeMetaProperties(String clusterId, int brokerId) {
        locks.forEach(locked -> {
            MetadataCounterFiles.forgetIfUnowned(locked.path());
            locked.stamp(clusterId, brokerId);
        });
    }

    /** Loads every partition. One that cannot be loaded whole is left as it is and listed in {@link #damaged}. */
    public void recover() {
        OpenFileCache openFiles = new OpenFileCache(
                config.get(Settings.LOG_MAX_OPEN_FILES), OpenFileLimit.read().orElse(Integer.MAX_VALUE));
        Map<LockedLogDir, LogDirectory> opened = new HashMap<>();
        locks.forEach(locked -> opened.put(
                locked,
                new LogDirectory(
                        locked,
                        config,
                        openFiles,
                        producerIds,
                        boot,
                        this::notifyOfflineListeners,
                        partition -> damageListener.accept(partition))));
        List<Runnable> recoveries = new ArrayList<>();
        opened.forEach((locked, directory) -> locked.partitions()
                .forEach(partition -> recoveries.add(() -> directory.recover(partition, locks.areComplete()))));
        int threads = Math.max(
                Math.max(MIN_RECOVERY_THREADS, Runtime.getRuntime().availableProcessors()),
                opened.size() * config.get(Settings.NUM_RECOVERY_THREADS_PER_DATA_DIR));
        BackgroundThreads.forEach("klamm-log-recovery", threads, recoveries, Runnable::run);

        List<OptionalLong> incarnations = opened.values().stream()
                .map(directory -> directory.intactIncarnation(opened.size()))
                .distinct()
                .toList();
        boolean intact = incarnations.size() == 1 && incarnations.get(0).isPresent();
        locks.forEach(locked -> Objects.requireNonNull(opened.get(locked)).resume(boot, intact));
        intactIncarnation = intact && locks.areComplete() ? incarnations.get(0) : OptionalLong.empty();
        directories = locks.usable().stream().map(opened::get).toList();
        locks.forEach(locked -> locked.futureFolders()
                .forEach(future -> moves.resume(Objects.requireNonNull(opened.get(locked)), future)));
    }

    /** Known after {@link #recover}. */
    public boolean stoppedCleanly() {
        return !directories.isEmpty() && directories.stream().allMatch(LogDirectory::stoppedCleanly);
    }

    /**
     * Known after {@link #recover}: the token last given to {@link #beginIncarnation}, if there is proof that nothing
     * written since has been lost. Once it is empty it stays so, across restarts too, until the next incarnation
     * begins.
     */
    public OptionalLong intactIncarnation() {
        return intactIncarnation;
    }

    public void beginIncarnation(long token) {
        registered = true;
        directories.forEach(
                directory -> directory.beginIncarnation(token, config.logDirs().size()));
        intactIncarnation = locks.areComplete() && directories.stream().allMatch(LogDirectory::isOnline)
                ? OptionalLong.of(token)
                : OptionalLong.empty();
    }

    /** The producers that the open logs remember, each counted once for each log. */
    public Capacity producerIds() {
        return producerIds.capacity();
    }

    public List<StoredLog> logs() {
        return directories.stream().flatMap(each -> each.logs().stream()).toList();
    }

    /** It does not block. */
    public Optional<StoredLog> find(TopicPartition partition) {
        return directories.stream()
                .flatMap(each -> each.find(partition).stream())
                .findAny();
    }

    /** The listener is told of each log with a segment to check: now, and on any thread later. It must not block. */
    public void onDamageSuspected(Consumer<TopicPartition> listener) {
        damageListener = listener;
        logs().stream().filter(log -> !log.files().damage().isEmpty()).forEach(log -> listener.accept(log.partition()));
    }

    /** The last compaction that each log has offered, in whatever state. It does not block. */
    public Stream<Compaction> compactions() {
        return logs().stream().flatMap(log -> Stream.ofNullable(log.compaction()));
    }

    public List<LogDirStatus> status() {
        inEachDirectory(directory -> {
                    if (directory.isOnline()) {
                        directory.space().measure();
                    }
                })
                .join();
        return config.logDirs().stream()
                .map(path -> directories.stream()
                        .filter(directory -> directory.path().equals(path) && directory.isOnline())
                        .findAny()
                        .map(directory -> directory.status(moves.futuresIn(directory), placement.isCordoned(path)))
                        .orElse(new LogDirStatus(path, false, placement.isCordoned(path), -1, -1, List.of())))
                .toList();
    }

    /** Of the directories that are online, as last measured. It does not block. */
    public Map<Path, DiskSpace> spaces() {
        return directories.stream()
                .filter(LogDirectory::isOnline)
                .collect(Collectors.toMap(LogDirectory::path, LogDirectory::space));
    }

    /** The partitions that stay offline, each with the cause and the fix. */
    public Map<TopicPartition, String> damaged() {
        Map<TopicPartition, String> all = new HashMap<>();
        directories.forEach(directory -> all.putAll(directory.damaged()));
        return all;
    }

    /** The partitions whose records cannot all be served here, each with what is wrong. It does not block. */
    public Map<TopicPartition, String> damageReports() {
        Map<TopicPartition, String> all = damaged();
        for (StoredLog log : logs()) {
            List<OffsetSpan> spans = log.files().damage().spans();
            if (!spans.isEmpty()) {
                String outlook = log.files().damage().isBeyondRepair()
                        ? "No replica has an intact copy. Nothing was cut. To go on without them, run klamm cluster scrub"
                                + " --topic " + log.partition().topic() + " --accept-loss."
                        : "They are repaired as soon as an intact copy can be had.";
                all.put(log.partition(), "It lacks the " + OffsetSpan.inWords(spans) + ". " + outlook);
            }
        }
        return all;
    }

    /** Whether the partition is {@link #damaged} in such a way that only a new copy helps. It does not block. */
    public boolean isCorrupt(TopicPartition partition) {
        return directories.stream().anyMatch(each -> each.isCorrupt(partition));
    }

    /** What is set aside in one of the directories, as of the last {@link #inspect()}. It does not block. */
    public List<StrayFolder> straysIn(Path directory) {
        return directories.stream()
                .filter(each -> each.path().equals(directory))
                .flatMap(each -> each.strays().stream())
                .toList();
    }

    /** Whether a directory could not be read at the start, so that a log which is not found may still exist. */
    public boolean mayHideLogs() {
        return !locks.areComplete();
    }

    public boolean hasOnlineDirectory() {
        return directories.stream().anyMatch(LogDirectory::isOnline);
    }

    public LogMoves moves() {
        return moves;
    }

    /** Chooses the directory of a new log. It does not block. The caller must then call {@link NewLog#create}. */
    public NewLog place(TopicPartition partition) {
        return new NewLog(partition, placement.choose(partition, directories));
    }

    /** Stores the topic id of a log that Kafka wrote without one. */
    public void assignTopicId(StoredLog log, Uuid topicId) {
        log.parent().runOrGoOffline(() -> log.files().assignTopicId(topicId));
    }

    /** The log must be detached. Its folder is renamed at once, and its files are deleted in the background. */
    public void delete(StoredLog log) {
        remove(log, () -> log.parent().delete(log.partition()));
    }

    /** As {@link #delete}, but the files stay, in a stray folder. */
    public void setAside(StoredLog log) {
        remove(log, () -> log.parent().setAside(log.partition()));
    }

    /** Deletes a damaged log that belongs to this deleted topic, and sets any other damaged one aside. */
    public void removeDamaged(TopicPartition partition, Uuid deletedTopicId) {
        for (LogDirectory directory : directories) {
            if (directory.damaged().containsKey(partition)) {
                directory.runOrGoOffline(() -> directory.removeDamaged(partition, deletedTopicId));
            }
        }
    }

    /** Writes the checkpoint files that have changed. It throws nothing: a directory that fails goes offline. */
    public void checkpoint() {
        inEachDirectory(LogManager::checkpoint).join();
    }

    /** Runs each directory's periodic check, which measures free space and takes a missing directory offline. */
    public void inspect() {
        inEachDirectory(LogDirectory::inspect).join();
    }

    /** Fails only if no directory stores the bounds. A stalled one stores them when it recovers. It does not block. */
    public CompletionStage<Void> storeCounter(MetadataCounterFiles.Bounds bounds) {
        directories.forEach(directory -> directory.counter.want(bounds));
        return inEachDirectory(directory -> {
                    if (directory.isOnline()) {
                        directory.counter.catchUp();
                    }
                })
                .thenAccept(noneStalled -> {
                    if (directories.stream().noneMatch(directory -> directory.counter.holds(bounds))) {
                        throw new KafkaStorageException("No log directory can store the metadata counter.");
                    }
                });
    }

    /** One for each directory that was online at the start. It does not block. */
    public List<DirectoryExecutor> directoryWork() {
        return directories.stream().map(LogDirectory::work).toList();
    }

    /** Whether using, moving or creating the partition needs a stalled directory. It does not block. */
    public boolean isStalled(TopicPartition partition) {
        boolean anyStalled = false;
        boolean anyUsable = false;
        for (LogDirectory directory : directories) {
            if (!directory.work().isStalled()) {
                anyUsable |= directory.isOnline();
            } else if (directory.holds(partition)
                    || placement.isCreatingIn(directory, partition)
                    || moves.isCopyingTo(directory, partition)) {
                return true;
            } else {
                anyStalled = true;
            }
        }
        return anyStalled && !anyUsable;
    }

    /** It does not block. */
    public boolean isStalled(Path directory) {
        return directories.stream()
                .anyMatch(each -> each.path().equals(directory) && each.work().isStalled());
    }

    /** Takes the log's directory offline until the next start. It does not block. */
    public void onFailure(StoredLog log, Throwable cause) {
        log.parent().fail(cause);
    }

    /** It does not block. */
    public boolean isOffline(StoredLog log) {
        return !log.parent().isOnline();
    }

    /** It does not block. */
    public boolean isOnline(Path directory) {
        return directories.stream().anyMatch(each -> each.path().equals(directory) && each.isOnline());
    }

    /** How long the syncs of segments took, for each directory. */
    public void forEachFlushTimer(BiConsumer<Path, Histogram> action) {
        directories.forEach(directory -> action.accept(directory.path(), directory.flushDurations));
    }

    /** The listener is called once for each directory that goes offline, on a thread of its own. */
    public void onOffline(Consumer<Path> listener) {
        offlineListeners.add(listener);
    }

    /** Flushes everything and unlocks the directories. Where a log is still attached, the stop is not marked clean. */
    @Override
    public void close() {
        close(true);
    }

    /**
     * As {@link #close}, but marks no clean shutdown if the broker was aborted, or if it started after a crash and
     * never registered. The next start must still see that crash.
     */
    public void closeAfterRun(boolean aborted) {
        close(!aborted && (registered || stoppedCleanly()));
    }

    private synchronized void close(boolean markClean) {
        if (closed) {
            return;
        }
        closed = true;
        boolean noneStalled =
                inEachDirectory(directory -> close(directory, markClean)).join();
        directories.forEach(directory -> directory.work().shutDown());
        if (noneStalled) {
            locks.release();
        } else {
            // A stalled write may still complete, so the directories stay locked until this process ends.
            LOG.warn("A log directory has stalled and is left as it is. The next start recovers it as after a crash.");
        }
    }

    private void close(LogDirectory directory, boolean markClean) {
        List<StoredLog> closable = directory.logs().stream()
                .filter(log -> log.canClose() && !isOffline(log))
                .toList();
        var allFlushed = new AtomicBoolean(true);
        BackgroundThreads.forEach("klamm-log-close", CLOSING_THREADS, closable, log -> {
            try {
                directory.work().watchStep(log::close);
            } catch (DiskFullException e) {
                allFlushed.set(false);
            } catch (IOException e) {
                onFailure(log, e);
            }
        });
        directory.close(markClean && allFlushed.get() && Set.copyOf(closable).containsAll(directory.logs()));
    }

    /** Runs the work concurrently, without waiting for a stalled directory. Completes with false if any stalled. */
    private CompletableFuture<Boolean> inEachDirectory(Consumer<LogDirectory> work) {
        return directories.stream()
                .map(directory -> directory.work().runUnlessStalled(() -> work.accept(directory)))
                .reduce(
                        CompletableFuture.completedFuture(true),
                        (one, other) -> one.thenCombine(other, Boolean::logicalAnd));
    }

    private static void checkpoint(LogDirectory directory) {
        try {
            directory.checkpoint();
        } catch (IOException e) {
            // On a full disk the old files are still intact, and the next attempt may find room.
            if (!directory.space().isExhausted() && !FileDescriptors.areExhausted(e)) {
                directory.fail(e);
            }
        }
    }

    private static void remove(StoredLog log, IoStep disposal) {
        log.requireDetached();
        LogDirectory directory = log.parent();
        if (directory.holds(log)) {
            log.files().segments().forEach(Segment::close);
            directory.runOrGoOffline(disposal);
        }
    }

    private void notifyOfflineListeners(Path directory) {
        intactIncarnation = OptionalLong.empty();
        offlineListeners.forEach(listener -> listener.accept(directory));
    }
}

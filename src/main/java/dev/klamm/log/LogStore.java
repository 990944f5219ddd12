package dev.klamm.log;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.metrics.Histogram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All logs of one broker. Any thread may use it, and most methods block. Up to {@link #recover} a fault is a
 * {@link StartupException}. From then on it takes a directory offline, and is thrown as a {@link KafkaStorageException}.
 */
public final class LogStore implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogStore.class);
    /** Closing is all fsync, and a file system commits those that overlap together. */
    private static final int CLOSING_THREADS = 16;

    private final BrokerConfig config;
    private final List<DirectoryClaim> claims;
    private final long boot;
    private final List<Consumer<Path>> offlineListeners = new CopyOnWriteArrayList<>();
    private final Set<TopicPartition> beingCreated = ConcurrentHashMap.newKeySet();
    private volatile List<LogDirectory> directories = List.of();
    private volatile OptionalLong vouchedLife = OptionalLong.empty();
    private boolean closed;

    private LogStore(BrokerConfig config, List<DirectoryClaim> claims, long boot) {
        this.config = config;
        this.claims = claims;
        this.boot = boot;
    }

    /** Creates and locks the directories, and finds out whose they are. It touches no log. */
    public static LogStore open(BrokerConfig config) {
        return open(config, Ledger.currentBoot());
    }

    static LogStore open(BrokerConfig config, long boot) {
        List<DirectoryClaim> claims = new ArrayList<>();
        try {
            for (Path path : config.logDirs()) {
                claims.add(DirectoryClaim.take(path));
            }
            LogStore store = new LogStore(config, List.copyOf(claims), boot);
            store.requireOneOwner();
            return store;
        } catch (RuntimeException e) {
            release(claims);
            throw e;
        }
    }

    public Optional<Integer> brokerId() {
        return agreed("broker.id", MetaProperties::brokerId);
    }

    public Optional<String> clusterId() {
        return agreed("cluster.id", MetaProperties::clusterId);
    }

    /** Whether any directory held a partition when it was opened. */
    public boolean holdsLogs() {
        return claims.stream().anyMatch(claim -> !claim.partitions().isEmpty());
    }

    /** Writes down whose the directories are. The caller has checked that they are nobody else's. */
    public synchronized void stamp(String clusterId, int brokerId) {
        for (DirectoryClaim claim : claims) {
            starting(claim.path(), () -> claim.stamp(clusterId, brokerId));
        }
    }

    /** Loads every partition. One that cannot be loaded whole is left as it is and listed in {@link #damaged}. */
    public void recover() {
        OpenFiles openFiles = new OpenFiles(config.get(Settings.LOG_MAX_OPEN_FILES));
        List<LogDirectory> opened = new ArrayList<>();
        List<Runnable> recoveries = new ArrayList<>();
        for (DirectoryClaim claim : claims) {
            starting(claim.path(), () -> {
                LogDirectory directory = new LogDirectory(claim, config, openFiles, this::announceOffline);
                opened.add(directory);
                claim.partitions().forEach(partition -> recoveries.add(() -> directory.recover(partition)));
            });
        }
        int threads = Math.max(
                Runtime.getRuntime().availableProcessors(),
                claims.size() * config.get(Settings.NUM_RECOVERY_THREADS_PER_DATA_DIR));
        Background.forEach("klamm-log-recovery", threads, recoveries, Runnable::run);

        OptionalLong life = opened.get(0).vouchedLife(boot, opened.size());
        boolean vouched = life.isPresent()
                && opened.stream()
                        .allMatch(each -> each.vouchedLife(boot, opened.size()).equals(life));
        for (LogDirectory directory : opened) {
            starting(directory.path(), () -> directory.resume(boot, vouched));
        }
        vouchedLife = vouched ? life : OptionalLong.empty();
        directories = List.copyOf(opened);
    }

    /** Known after {@link #recover}. */
    public boolean stoppedCleanly() {
        return !directories.isEmpty() && directories.stream().allMatch(LogDirectory::stoppedCleanly);
    }

    /**
     * Known after {@link #recover}: the token last given to {@link #beginLife}, if there is proof that nothing written
     * since has been lost. Once it is empty it stays so, across restarts too, until the next life begins.
     */
    public OptionalLong vouchedLife() {
        return vouchedLife;
    }

    public void beginLife(long token) {
        directories.forEach(directory -> directory.beginLife(token, directories.size()));
        vouchedLife =
                directories.stream().allMatch(LogDirectory::isOnline) ? OptionalLong.of(token) : OptionalLong.empty();
    }

    public List<StoredLog> logs() {
        return directories.stream().flatMap(each -> each.logs().stream()).toList();
    }

    public List<DirectoryStatus> status() {
        return directories.stream().map(LogDirectory::status).toList();
    }

    /** The partitions that stay offline, each with the cause and the mend. */
    public Map<TopicPartition, String> damaged() {
        Map<TopicPartition, String> all = new HashMap<>();
        directories.forEach(directory -> all.putAll(directory.damaged()));
        return all;
    }

    /** Makes an empty log in the directory that has the fewest. It is on disk after its first flush. */
    public StoredLog create(TopicPartition partition, Uuid topicId) {
        if (!beingCreated.add(partition)) {
            throw new KafkaStorageException(partition + " is being created already.");
        }
        try {
            if (directories.stream().anyMatch(directory -> directory.holds(partition))) {
                throw new KafkaStorageException(partition + " has a folder already, which may be damaged or offline.");
            }
            LogDirectory emptiest = directories.stream()
                    .filter(LogDirectory::isOnline)
                    .min(Comparator.comparingInt(directory -> directory.logs().size()))
                    .orElseThrow(() -> new KafkaStorageException("No log directory is online."));
            try {
                return emptiest.create(partition, topicId);
            } catch (IOException e) {
                throw failed(emptiest, e);
            }
        } finally {
            beingCreated.remove(partition);
        }
    }

    /** Gives an inherited log its topic's id. */
    public void adopt(StoredLog log, Uuid topicId) {
        serving(log.files().directory, () -> PartitionFolder.replaceTopicId(log.files().folder, topicId));
        log.setTopicId(topicId);
    }

    /** The log must be detached. Its name is free at once, and its files go in the background. */
    public void delete(StoredLog log) {
        log.requireDetached();
        LogDirectory directory = log.files().directory;
        if (directory.holds(log)) {
            log.files().segments().forEach(Segment::close);
            serving(directory, () -> directory.delete(log.partition()));
        }
    }

    /** For a damaged partition whose topic is deleted. It does nothing to any other. */
    public void deleteDamaged(TopicPartition partition) {
        for (LogDirectory directory : directories) {
            if (directory.damaged().containsKey(partition)) {
                serving(directory, () -> directory.delete(partition));
            }
        }
    }

    /** Writes the checkpoint files that have changed. It throws nothing: a directory that fails goes offline. */
    public void checkpoint() {
        for (LogDirectory directory : directories) {
            try {
                directory.checkpoint();
            } catch (IOException e) {
                directory.fail(e);
            }
        }
    }

    /** Takes the log's directory offline until the next start. It does not block. */
    public void onFailure(StoredLog log, Throwable cause) {
        log.files().directory.fail(cause);
    }

    /** It does not block. */
    public boolean isOffline(StoredLog log) {
        return !log.files().directory.isOnline();
    }

    /** It does not block. */
    public boolean isOnline(Path directory) {
        return directories.stream().anyMatch(each -> each.path().equals(directory) && each.isOnline());
    }

    /** How long the syncs of segments took, for each directory. */
    public void forEachFlushTimer(BiConsumer<Path, Histogram> action) {
        directories.forEach(directory -> action.accept(directory.path(), directory.flushDurations));
    }

    /** The listener hears once of each directory that goes offline, on a thread of no other use. */
    public void onOffline(Consumer<Path> listener) {
        offlineListeners.add(listener);
    }

    /** Flushes everything and unlocks the directories. Where a log is still attached, the stop is not marked clean. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        List<StoredLog> closable = logs().stream()
                .filter(log -> log.isDetached() && !isOffline(log))
                .toList();
        Background.forEach("klamm-log-close", CLOSING_THREADS, closable, log -> {
            try {
                log.close();
            } catch (IOException e) {
                onFailure(log, e);
            }
        });
        Set<StoredLog> flushed = Set.copyOf(closable);
        directories.forEach(directory -> directory.close(flushed.containsAll(directory.logs())));
        release(claims);
    }

    private void announceOffline(Path directory) {
        vouchedLife = OptionalLong.empty();
        offlineListeners.forEach(listener -> listener.accept(directory));
    }

    private void requireOneOwner() {
        agreed("broker.id", MetaProperties::brokerId);
        agreed("cluster.id", MetaProperties::clusterId);
        Map<TopicPartition, Path> seen = new HashMap<>();
        for (DirectoryClaim claim : claims) {
            for (TopicPartition partition : claim.partitions()) {
                Path other = seen.put(partition, claim.path());
                if (other != null) {
                    throw new StartupException(
                            "The partition " + partition + " lies both in " + other + " and in " + claim.path() + ".",
                            "Move the older of the two folders out of the log directories.");
                }
            }
        }
    }

    private synchronized <T> Optional<T> agreed(String key, Function<MetaProperties, @Nullable T> field) {
        T found = null;
        Path foundIn = null;
        for (DirectoryClaim claim : claims) {
            T value = field.apply(claim.meta());
            if (value != null && found != null && !value.equals(found)) {
                throw new StartupException(
                        "The log directory " + foundIn + " has the " + key + " " + found + ", but " + claim.path()
                                + " has " + value + ".",
                        "List in log.dirs only the directories of one broker.");
            }
            if (value != null) {
                found = value;
                foundIn = claim.path();
            }
        }
        return Optional.ofNullable(found);
    }

    private static void starting(Path directory, LogFiles.Step step) {
        try {
            step.run();
        } catch (IOException e) {
            throw DirectoryClaim.unusable(directory, e);
        }
    }

    private static void serving(LogDirectory directory, LogFiles.Step step) {
        try {
            step.run();
        } catch (IOException e) {
            throw failed(directory, e);
        }
    }

    private static KafkaStorageException failed(LogDirectory directory, IOException cause) {
        directory.fail(cause);
        return new KafkaStorageException("The log directory " + directory.path() + " is offline.", cause);
    }

    private static void release(List<DirectoryClaim> claims) {
        for (DirectoryClaim claim : claims) {
            try {
                claim.release();
            } catch (IOException e) {
                LOG.warn("Could not unlock {}: {}", claim.path(), e.toString());
            }
        }
    }
}

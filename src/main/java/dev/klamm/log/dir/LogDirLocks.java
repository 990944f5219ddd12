package dev.klamm.log.dir;

import dev.klamm.config.StartupException;
import dev.klamm.log.files.PartitionFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Locks and checks the directories of {@code log.dirs} at the start. An unusable one stays offline until the next
 * start, provided that another remains. All calls block, and a failure is a {@link StartupException}.
 */
final class LogDirLocks {
    private static final Logger LOG = LoggerFactory.getLogger(LogDirLocks.class);

    /** Work on one directory. */
    interface Step {
        void run(LockedLogDir locked) throws IOException;
    }

    private final List<Path> configured;
    private final List<LockedLogDir> usable = new CopyOnWriteArrayList<>();

    private LogDirLocks(List<Path> configured) {
        this.configured = configured;
    }

    static LogDirLocks take(List<Path> paths) {
        preview(paths);
        LogDirLocks locks = new LogDirLocks(paths);
        try {
            paths.forEach(locks::tryToTake);
            locks.requireOneFolderPerPartition();
            return locks;
        } catch (RuntimeException e) {
            locks.release();
            throw e;
        }
    }

    /** Rejects the same contents as {@link #take}, but writes nothing. */
    static LogDirIdentity preview(List<Path> paths) {
        LogDirLocks locks = new LogDirLocks(paths);
        for (Path path : paths) {
            try {
                locks.usable.add(LockedLogDir.preview(path));
            } catch (IOException e) {
                LOG.debug("{} is yet to be made, or will be offline: {}", path, e.toString());
            }
        }
        return locks.dirIdentity();
    }

    LogDirIdentity dirIdentity() {
        return new LogDirIdentity(
                commonValue("broker.id", MetaProperties::brokerId),
                commonValue("cluster.id", MetaProperties::clusterId),
                usable.stream().anyMatch(locked -> !locked.partitions().isEmpty()));
    }

    List<LockedLogDir> usable() {
        return usable;
    }

    /** Whether all directories are usable. If not, it is unknown which partitions the others hold. */
    boolean areComplete() {
        return usable.size() == configured.size();
    }

    /** Runs the step in each usable directory. One in which it fails goes offline, or throws if it is the last. */
    void forEach(Step step) {
        for (LockedLogDir locked : List.copyOf(usable)) {
            try {
                step.run(locked);
            } catch (IOException e) {
                if (usable.size() == 1) {
                    throw LockedLogDir.unusable(locked.path(), e);
                }
                usable.remove(locked);
                release(locked);
                reportOffline(locked.path(), e);
            }
        }
    }

    private synchronized <T> Optional<T> commonValue(String key, Function<MetaProperties, @Nullable T> field) {
        T found = null;
        Path foundIn = null;
        for (LockedLogDir locked : usable) {
            T value = field.apply(locked.meta());
            if (value != null && found != null && !value.equals(found)) {
                throw new StartupException(
                        "The log directory " + foundIn + " has the " + key + " " + found + ", but " + locked.path()
                                + " has " + value + ".",
                        "List in log.dirs only the directories of one broker.");
            }
            if (value != null) {
                found = value;
                foundIn = locked.path();
            }
        }
        return Optional.ofNullable(found);
    }

    void release() {
        usable.forEach(LogDirLocks::release);
    }

    private void tryToTake(Path path) {
        try {
            usable.add(LockedLogDir.take(path));
        } catch (StartupException refusal) {
            boolean noneLeft = usable.isEmpty() && path.equals(configured.get(configured.size() - 1));
            if (noneLeft || !(refusal.getCause() instanceof IOException failure)) {
                throw refusal;
            }
            reportOffline(path, failure);
        }
    }

    /** A crash during a {@link LogMove} may leave two folders of one partition, and then the original is kept. */
    private void requireOneFolderPerPartition() {
        Map<TopicPartition, LockedLogDir> holders = new HashMap<>();
        for (LockedLogDir locked : usable) {
            for (TopicPartition partition : List.copyOf(locked.partitions())) {
                LockedLogDir other = holders.put(partition, locked);
                if (other != null) {
                    holders.put(partition, keepOriginal(partition, locked, other));
                }
            }
        }
    }

    private static LockedLogDir keepOriginal(TopicPartition partition, LockedLogDir one, LockedLogDir other) {
        boolean oneIsCopy = PartitionFolder.isArriving(PartitionFolder.of(one.path(), partition));
        if (oneIsCopy == PartitionFolder.isArriving(PartitionFolder.of(other.path(), partition))) {
            throw new StartupException(
                    "The partition " + partition + " lies both in " + other.path() + " and in " + one.path() + ".",
                    "Move the older of the two folders out of the log directories.");
        }
        LockedLogDir copy = oneIsCopy ? one : other;
        try {
            copy.takeBack(partition);
        } catch (IOException e) {
            throw LockedLogDir.unusable(copy.path(), e);
        }
        return oneIsCopy ? other : one;
    }

    private static void reportOffline(Path path, IOException cause) {
        LOG.error("The log directory {} is offline after {}. Fix the disk and restart.", path, cause.toString());
    }

    private static void release(LockedLogDir locked) {
        try {
            locked.release();
        } catch (IOException e) {
            LOG.warn("Could not unlock {}: {}", locked.path(), e.toString());
        }
    }
}

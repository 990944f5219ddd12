package dev.klamm.log.dir;

import dev.klamm.config.LiveConfig;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.KafkaStorageException;

/** Chooses the directory of each new log. Any thread may use it. */
final class LogPlacement {
    /** Directories requested for replicas that are not here yet. Bounded, since the partition must exist. */
    private final Map<TopicPartition, LogDirectory> preferred = new HashMap<>();

    private final Map<TopicPartition, LogDirectory> beingCreated = new HashMap<>();

    /** Recounted whenever no creation is in progress, and raised by each choice in between. */
    private final Map<LogDirectory, Integer> logCounts = new HashMap<>();

    private final LiveConfig config;

    LogPlacement(LiveConfig config) {
        this.config = config;
    }

    boolean isCordoned(Path directory) {
        return config.current().isCordoned(directory);
    }

    /** Sets the directory of a replica that is not yet assigned to this broker. */
    synchronized void prefer(TopicPartition partition, LogDirectory directory) {
        preferred.put(partition, directory);
    }

    /**
     * Prefers, in this order, a directory that is not stalled, is not cordoned, was requested, has room, has the fewest
     * logs, and has the most space. Space alone would put all partitions of a new topic on one disk. A cordoned one is
     * the last resort, since a replica that is assigned here must exist. The caller ends with {@link #release}.
     */
    synchronized LogDirectory choose(TopicPartition partition, List<LogDirectory> directories) {
        if (beingCreated.containsKey(partition)) {
            throw new KafkaStorageException(partition + " is being created already.");
        }
        if (directories.stream().anyMatch(directory -> directory.holds(partition))) {
            throw new KafkaStorageException(partition + " has a folder already, which may be damaged or offline.");
        }
        if (beingCreated.isEmpty()) {
            directories.forEach(
                    directory -> logCounts.put(directory, directory.logs().size()));
        }
        LogDirectory wanted = preferred.remove(partition);
        LogDirectory chosen = directories.stream()
                .filter(LogDirectory::isOnline)
                .min(Comparator.comparing(
                                (LogDirectory directory) -> directory.work().isStalled())
                        .thenComparing(directory -> isCordoned(directory.path()))
                        .thenComparing(directory -> !directory.equals(wanted))
                        .thenComparing(directory -> directory.space().isLow())
                        .thenComparingInt(directory -> logCounts.getOrDefault(directory, 0))
                        .thenComparingLong(directory -> -directory.space().usableBytes()))
                .orElseThrow(() -> new KafkaStorageException("No log directory is online."));
        beingCreated.put(partition, chosen);
        logCounts.merge(chosen, 1, Integer::sum);
        return chosen;
    }

    synchronized boolean isCreatingIn(LogDirectory directory, TopicPartition partition) {
        return directory.equals(beingCreated.get(partition));
    }

    synchronized void release(TopicPartition partition) {
        beingCreated.remove(partition);
    }
}

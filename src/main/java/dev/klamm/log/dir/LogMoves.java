package dev.klamm.log.dir;

import dev.klamm.log.files.PartitionFolder;
import dev.klamm.loop.FaultLog;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.LogDirNotFoundException;
import org.apache.kafka.common.errors.ReplicaNotAvailableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The moves between this broker's directories, in the order in which they were asked for. Any thread may use it. */
public final class LogMoves {
    private static final Logger LOG = LoggerFactory.getLogger(LogMoves.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);

    private final Supplier<List<LogDirectory>> directories;
    private final List<Path> configured;
    private final LogPlacement placement;
    private final Queue<LogMove> moves = new ConcurrentLinkedQueue<>();

    LogMoves(Supplier<List<LogDirectory>> directories, List<Path> configured, LogPlacement placement) {
        this.directories = directories;
        this.configured = configured;
        this.placement = placement;
    }

    /** The move to work on. It does not block. */
    public Optional<LogMove> next() {
        moves.removeIf(LogMove::isOver);
        return Optional.ofNullable(moves.peek());
    }

    /**
     * Starts a move to this directory, and cancels a move to any other. It blocks, and throws Kafka's errors. A replica
     * that is not here yet gets an error too, but will be created in that directory if its partition exists.
     */
    public synchronized void begin(TopicPartition partition, String path, boolean partitionExists) {
        LogDirectory target = onlineDirectoryAt(path);
        if (placement.isCordoned(target.path()) && !target.holds(partition)) {
            throw new InvalidReplicaAssignmentException("The log directory " + path + " is cordoned.");
        }
        for (LogMove move : moves) {
            if (move.partition().equals(partition) && move.isCopyingTo(target) && move.sourceExists()) {
                return;
            }
            if (move.partition().equals(partition) && !move.cancel()) {
                throw new ReplicaNotAvailableException(
                        "An earlier move of " + partition + " is just ending. Try again.");
            }
        }
        StoredLog source = find(partition).orElseThrow(() -> errorForMissingLog(partition, target, partitionExists));
        if (!source.parent().isOnline()) {
            throw offlineError(source.directory());
        }
        if (!target.holds(source)) {
            requireRoom(source, target);
            Path future = target.path().resolve(PartitionFolder.futureName(partition));
            target.runOrGoOffline(() -> {
                Files.createDirectory(future);
                PartitionFolder.writeTopicId(future, source.topicId());
                PartitionFolder.syncTopicId(future);
            });
            moves.add(new LogMove(source, target, future));
        }
    }

    /** Resumes a move that a shutdown or a crash interrupted, in Klamm or in Kafka. */
    synchronized void resume(LogDirectory target, Path future) {
        List<StoredLog> sources = possibleSources(future);
        if (sources.isEmpty()) {
            LOG.warn("{} is part of a log that is not here. Delete it unless you need its records.", future);
            return;
        }
        if (sources.size() > 1) {
            LOG.warn("{} could be a copy of several logs. Delete it, and ask for the move again.", future);
            return;
        }
        StoredLog source = sources.get(0);
        if (target.holds(source)
                || moves.stream().anyMatch(move -> move.source().equals(source))) {
            target.removeLater(future);
        } else {
            moves.add(new LogMove(source, target, future));
        }
    }

    /** A long topic name is shortened in the folder's name. The topic id then tells apart topics that begin alike. */
    private List<StoredLog> possibleSources(Path future) {
        String name = future.getFileName().toString();
        TopicPartition named = PartitionFolder.partitionOfFuture(name);
        if (named == null) {
            return List.of();
        }
        if (!PartitionFolder.mayBeShortened(name)) {
            return find(named).stream().toList();
        }
        Uuid topicId = topicIdIn(future);
        return directories.get().stream()
                .flatMap(directory -> directory.logs().stream())
                .filter(log -> log.partition().partition() == named.partition()
                        && log.partition().topic().startsWith(named.topic())
                        && (topicId.equals(Uuid.ZERO_UUID) || topicId.equals(log.topicId())))
                .toList();
    }

    private static Uuid topicIdIn(Path future) {
        try {
            return PartitionFolder.readTopicId(future);
        } catch (IOException unreadable) {
            return Uuid.ZERO_UUID; // A crash may have torn the file. The copy begins anew in any case.
        }
    }

    /** It does not block. */
    boolean isCopyingTo(LogDirectory directory, TopicPartition partition) {
        return moves.stream().anyMatch(move -> move.partition().equals(partition) && move.isCopyingTo(directory));
    }

    List<LogDirStatus.Folder> futuresIn(LogDirectory directory) {
        return moves.stream()
                .filter(move -> move.isCopyingTo(directory))
                .map(LogMove::status)
                .toList();
    }

    private LogDirectory onlineDirectoryAt(String path) {
        Path wanted = configured.stream()
                .filter(known -> known.toFile().equals(new File(path)))
                .findAny()
                .orElseThrow(() -> new LogDirNotFoundException("The directory must be one of " + configured + "."));
        return directories.get().stream()
                .filter(directory -> directory.path().equals(wanted)
                        && directory.isOnline()
                        && !directory.work().isStalled())
                .findAny()
                .orElseThrow(() -> offlineError(wanted));
    }

    private Optional<StoredLog> find(TopicPartition partition) {
        return directories.get().stream()
                .flatMap(directory -> directory.find(partition).stream())
                .findAny();
    }

    /** A copy that filled the disk would stop the writes of all logs there. */
    private void requireRoom(StoredLog source, LogDirectory target) {
        long bytes = source.files().sizeBytes()
                + moves.stream()
                        .filter(move -> move.isCopyingTo(target))
                        .mapToLong(LogMove::remainingBytes)
                        .sum();
        if (!target.space().admits(bytes)) {
            target.space().measure();
            if (!target.space().admits(bytes)) {
                FAULTS.warn(
                        source.partition(),
                        "{} is not moved: {} has no room for {} more bytes.",
                        source.partition(),
                        target.path(),
                        bytes);
                throw new KafkaStorageException(target.path() + " has no room for " + source.partition() + ".");
            }
        }
    }

    private ApiException errorForMissingLog(TopicPartition partition, LogDirectory target, boolean partitionExists) {
        if (directories.get().stream().anyMatch(directory -> directory.holds(partition))) {
            return new KafkaStorageException(partition + " is damaged on this broker.");
        }
        if (!partitionExists) {
            return new UnknownTopicOrPartitionException("There is no partition " + partition + ".");
        }
        placement.prefer(partition, target);
        return new ReplicaNotAvailableException("This broker has no replica of " + partition + " yet.");
    }

    private static KafkaStorageException offlineError(Path directory) {
        return new KafkaStorageException("The log directory " + directory + " is offline.");
    }
}

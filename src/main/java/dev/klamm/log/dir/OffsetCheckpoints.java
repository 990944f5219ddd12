package dev.klamm.log.dir;

import dev.klamm.log.files.CheckpointedOffsets;
import dev.klamm.log.io.CheckpointFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The checkpoint files of one log directory. The caller lets one thread write at a time. */
final class OffsetCheckpoints {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetCheckpoints.class);

    private final OffsetCheckpoint startOffsets;
    private final OffsetCheckpoint highWatermarks;
    private final OffsetCheckpoint recoveryPoints;
    private final OffsetCheckpoint cleanedOffsets;

    /** Reads the files. */
    OffsetCheckpoints(Path directory) throws IOException {
        startOffsets = new OffsetCheckpoint(directory.resolve("log-start-offset-checkpoint"));
        highWatermarks = new OffsetCheckpoint(directory.resolve("replication-offset-checkpoint"));
        recoveryPoints = new OffsetCheckpoint(directory.resolve("recovery-point-offset-checkpoint"));
        cleanedOffsets = new OffsetCheckpoint(directory.resolve("cleaner-offset-checkpoint"));
    }

    CheckpointedOffsets of(TopicPartition partition) {
        return new CheckpointedOffsets(
                startOffsets.get(partition),
                highWatermarks.get(partition),
                recoveryPoints.get(partition),
                cleanedOffsets.get(partition));
    }

    /** Writes the files that would change. As in Kafka, start offsets and cleaner offsets of 0 are left out. */
    void store(Map<TopicPartition, CheckpointedOffsets> all) throws IOException {
        Map<TopicPartition, Long> starts = new HashMap<>();
        Map<TopicPartition, Long> committed = new HashMap<>();
        Map<TopicPartition, Long> flushed = new HashMap<>();
        Map<TopicPartition, Long> cleaned = new HashMap<>();
        all.forEach((partition, checkpointed) -> {
            committed.put(partition, checkpointed.highWatermark());
            flushed.put(partition, checkpointed.recoveryPoint());
            if (checkpointed.startOffset() > 0) {
                starts.put(partition, checkpointed.startOffset());
            }
            if (checkpointed.cleanedOffset() > 0) {
                cleaned.put(partition, checkpointed.cleanedOffset());
            }
        });
        startOffsets.storeIfChanged(starts);
        highWatermarks.storeIfChanged(committed);
        recoveryPoints.storeIfChanged(flushed);
        cleanedOffsets.storeIfChanged(cleaned);
    }

    /** One file, with an offset for each partition. */
    private static final class OffsetCheckpoint {
        private final Path file;
        private volatile Map<TopicPartition, Long> stored;

        OffsetCheckpoint(Path file) throws IOException {
            List<Map.Entry<TopicPartition, Long>> entries = CheckpointFile.read(
                    file,
                    3,
                    fields -> Map.entry(
                            new TopicPartition(fields[0], Integer.parseInt(fields[1])), Long.parseLong(fields[2])));
            Map<TopicPartition, Long> offsets = new HashMap<>();
            if (entries != null) {
                entries.forEach(entry -> offsets.put(entry.getKey(), entry.getValue()));
            } else if (Files.deleteIfExists(file)) {
                LOG.warn("{} was garbled. Its offsets count as 0.", file);
            }
            this.file = file;
            this.stored = offsets;
        }

        long get(TopicPartition partition) {
            return Math.max(0, stored.getOrDefault(partition, 0L));
        }

        void storeIfChanged(Map<TopicPartition, Long> offsets) throws IOException {
            if (offsets.equals(stored)) {
                return;
            }
            List<String> lines = new ArrayList<>(offsets.size());
            offsets.forEach(
                    (partition, offset) -> lines.add(partition.topic() + " " + partition.partition() + " " + offset));
            CheckpointFile.write(file, lines);
            stored = offsets;
        }
    }
}

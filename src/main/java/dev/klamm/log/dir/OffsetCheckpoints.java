package dev.klamm.log.dir;

import dev.klamm.log.files.CheckpointedOffsets;
import dev.klamm.log.files.EndOffsetFile;
import dev.klamm.log.io.CheckpointFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The checkpoint files of one log directory. The caller lets one thread write at a time. */
final class OffsetCheckpoints {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetCheckpoints.class);

    /** In the order of their checksums. */
    private static final List<String> FILES = List.of(
            "log-start-offset-checkpoint",
            "replication-offset-checkpoint",
            "recovery-point-offset-checkpoint",
            "cleaner-offset-checkpoint");

    private final OffsetCheckpoint startOffsets;
    private final OffsetCheckpoint highWatermarks;
    private final OffsetCheckpoint recoveryPoints;
    private final OffsetCheckpoint cleanedOffsets;

    /**
     * Reads the files. Their checksums are kept in the end-offset file, since a changed digit could otherwise delete
     * records or bring deleted keys back.
     */
    OffsetCheckpoints(Path directory, EndOffsetFile checksums, boolean checksumsAreCurrent) throws IOException {
        List<OffsetCheckpoint> files = new ArrayList<>();
        for (String name : FILES) {
            files.add(new OffsetCheckpoint(directory.resolve(name), checksums, files.size(), checksumsAreCurrent));
        }
        startOffsets = files.get(0);
        highWatermarks = files.get(1);
        recoveryPoints = files.get(2);
        cleanedOffsets = files.get(3);
    }

    /** If so, the logs may show records that were deleted. */
    boolean haveLostStartOffsets() {
        return startOffsets.wasLost;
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
        private final IntConsumer noteChecksum;
        private final boolean wasLost;
        private volatile Map<TopicPartition, Long> stored;

        OffsetCheckpoint(Path file, EndOffsetFile checksums, int index, boolean checksumsAreCurrent)
                throws IOException {
            List<Map.Entry<TopicPartition, Long>> entries = CheckpointFile.read(
                    file,
                    3,
                    fields -> Map.entry(
                            new TopicPartition(fields[0], Integer.parseInt(fields[1])), Long.parseLong(fields[2])));
            Map<TopicPartition, Long> offsets = new HashMap<>();
            if (entries != null) {
                entries.forEach(entry -> offsets.put(entry.getKey(), entry.getValue()));
            }
            int recorded = checksumsAreCurrent ? checksums.checkpointChecksum(index) : 0;
            this.wasLost = (entries == null && Files.exists(file)) || (recorded != 0 && recorded != checksum(offsets));
            if (wasLost) {
                LOG.warn("{} was garbled or gone. Its offsets count as 0.", file);
                Files.deleteIfExists(file);
                offsets.clear();
            }
            this.file = file;
            this.stored = offsets;
            this.noteChecksum = checksum -> checksums.noteCheckpointChecksum(index, checksum);
            noteChecksum.accept(checksum(offsets));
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
            noteChecksum.accept(0);
            CheckpointFile.write(file, lines);
            noteChecksum.accept(checksum(offsets));
            stored = offsets;
        }

        /** The same in any order of the lines, and in any release. */
        private static int checksum(Map<TopicPartition, Long> offsets) {
            long sum = 1;
            for (Map.Entry<TopicPartition, Long> entry : offsets.entrySet()) {
                sum += EndOffsetFile.hash(entry.getKey() + " " + entry.getValue());
            }
            return Long.hashCode(sum);
        }
    }
}

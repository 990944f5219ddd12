package dev.klamm.log;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** The checkpoint files of one log directory. Its user lets one thread write at a time. */
final class Checkpoints {
    private final OffsetCheckpoint startOffsets;
    private final OffsetCheckpoint highWatermarks;
    private final OffsetCheckpoint recoveryPoints;
    private final OffsetCheckpoint cleanedOffsets;

    Checkpoints(Path directory) {
        startOffsets = new OffsetCheckpoint(directory.resolve("log-start-offset-checkpoint"));
        highWatermarks = new OffsetCheckpoint(directory.resolve("replication-offset-checkpoint"));
        recoveryPoints = new OffsetCheckpoint(directory.resolve("recovery-point-offset-checkpoint"));
        cleanedOffsets = new OffsetCheckpoint(directory.resolve("cleaner-offset-checkpoint"));
    }

    void load() throws IOException {
        startOffsets.load();
        highWatermarks.load();
        recoveryPoints.load();
        cleanedOffsets.load();
    }

    Marks of(TopicPartition partition) {
        return new Marks(
                startOffsets.get(partition),
                highWatermarks.get(partition),
                recoveryPoints.get(partition),
                cleanedOffsets.get(partition));
    }

    /** Writes the files that would change. As in Kafka, two of them list only offsets above 0. */
    void store(Map<TopicPartition, Marks> all) throws IOException {
        Map<TopicPartition, Long> starts = new HashMap<>();
        Map<TopicPartition, Long> committed = new HashMap<>();
        Map<TopicPartition, Long> flushed = new HashMap<>();
        Map<TopicPartition, Long> cleaned = new HashMap<>();
        all.forEach((partition, marks) -> {
            committed.put(partition, marks.highWatermark());
            flushed.put(partition, marks.recoveryPoint());
            if (marks.startOffset() > 0) {
                starts.put(partition, marks.startOffset());
            }
            if (marks.cleanedOffset() > 0) {
                cleaned.put(partition, marks.cleanedOffset());
            }
        });
        startOffsets.storeIfChanged(starts);
        highWatermarks.storeIfChanged(committed);
        recoveryPoints.storeIfChanged(flushed);
        cleanedOffsets.storeIfChanged(cleaned);
    }
}

package dev.klamm.log;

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

/** One file with an offset for each partition of a log directory. Its user lets one thread write at a time. */
final class OffsetCheckpoint {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetCheckpoint.class);

    private final Path file;
    private volatile Map<TopicPartition, Long> stored = Map.of();

    OffsetCheckpoint(Path file) {
        this.file = file;
    }

    void load() throws IOException {
        List<Map.Entry<TopicPartition, Long>> entries = CheckpointFile.read(
                file,
                3,
                fields -> Map.entry(
                        new TopicPartition(fields[0], Integer.parseInt(fields[1])), Long.parseLong(fields[2])));
        if (entries != null) {
            Map<TopicPartition, Long> offsets = new HashMap<>();
            entries.forEach(entry -> offsets.put(entry.getKey(), entry.getValue()));
            stored = offsets;
        } else if (Files.deleteIfExists(file)) {
            LOG.warn("{} was garbled. Its offsets count as 0.", file);
        }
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

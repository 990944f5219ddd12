package dev.klamm.cli.tool;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.json.JsonMapper;
import io.vertx.core.json.DecodeException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Reads the JSON file format of Kafka's {@code reassign-partitions} tool. */
final class AssignmentFile {
    private static final String SHAPE =
            "Write it as {\"partitions\": [{\"topic\": \"orders\", \"partition\": 0, \"replicas\": [1, 2]}]}.";

    private AssignmentFile() {}

    static Map<TopicPartition, List<Integer>> read(Path file) {
        Map<String, ?> root;
        try {
            root = JsonMapper.parseObject(ConnectionOptions.readText(file), file.toString());
        } catch (DecodeException e) {
            throw new CommandFailure(Kind.USAGE, String.valueOf(e.getMessage()), SHAPE);
        }
        if (!(root.get("partitions") instanceof List<?> entries) || entries.isEmpty()) {
            throw new CommandFailure(Kind.USAGE, file + " names no partitions.", SHAPE);
        }
        Map<TopicPartition, List<Integer>> targets = new LinkedHashMap<>();
        for (Object item : entries) {
            String entryName = "Entry " + (targets.size() + 1) + " of " + file;
            if (!(item instanceof Map<?, ?> entry
                    && entry.get("topic") instanceof String topic
                    && entry.get("partition") instanceof Integer index
                    && entry.get("replicas") instanceof List<?> replicas
                    && replicas.stream().allMatch(Integer.class::isInstance))) {
                throw new CommandFailure(Kind.USAGE, entryName + " needs a topic, a partition and replicas.", SHAPE);
            }
            if (entry.get("log_dirs") instanceof List<?> dirs && !dirs.stream().allMatch("any"::equals)) {
                throw new CommandFailure(
                        Kind.USAGE,
                        entryName + " names log_dirs.",
                        "Leave them out, and use: klamm cluster move-replica");
            }
            var id = new TopicPartition(topic, index);
            if (targets.put(id, replicas.stream().map(Integer.class::cast).toList()) != null) {
                throw new CommandFailure(Kind.USAGE, file + " names " + id + " twice.", "Keep one of the entries.");
            }
        }
        return targets;
    }
}

package dev.klamm.differential;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A topic as requests name it: older versions by name, newer ones by id. */
record ScriptTopic(String name, UUID id) {
    static final ScriptTopic MISSING = new ScriptTopic("missing", new UUID(7, 7));

    /** Returns once every partition has its leader. Settings are written as {@code key=value}. */
    static ScriptTopic create(ScriptRun with, String name, int partitions, String... settings) {
        with.arrange(
                "CreateTopics",
                7,
                "Topics: [{Name: ?, NumPartitions: ?, ReplicationFactor: 1, Configs: ?}]",
                name,
                partitions,
                configs(settings));
        return await(with, name, partitions);
    }

    static ScriptTopic await(ScriptRun with, String name, int partitions) {
        DecodedResponse metadata = with.await(
                response -> response.succeeded() && response.all("LeaderId").size() == partitions,
                "Metadata",
                12,
                "Topics: [{Name: ?}], AllowAutoTopicCreation: false",
                name);
        with.arrange(
                "ListOffsets",
                5,
                "ReplicaId: -1, Topics: [{Name: ?, Partitions: ?}]",
                name,
                IntStream.range(0, partitions)
                        .mapToObj(index -> LenientJson.fill("PartitionIndex: ?, Timestamp: -1", index))
                        .toList());
        var topic = new ScriptTopic(name, (UUID) metadata.first("TopicId"));
        with.name(topic.id, "id of " + name);
        return topic;
    }

    /** A setting without {@code =} has the value null. */
    static List<Map<?, ?>> configs(String... settings) {
        return Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .<Map<?, ?>>map(
                        parts -> LenientJson.fill("Name: ?, Value: ?", parts[0], parts.length > 1 ? parts[1] : null))
                .toList();
    }
}

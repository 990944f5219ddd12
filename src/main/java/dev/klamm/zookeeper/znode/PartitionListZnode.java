package dev.klamm.zookeeper.znode;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of a request for a preferred leader election, or of an ISR change notification, which older Kafka
 * brokers leave after writing those partitions' states themselves.
 *
 * <p>The format is {@code {"partitions":[{"topic":"t","partition":0}]}}, and {@link ReassignmentZnode} extends it.
 * Operators write it by hand, so it is parsed strictly: a number is never rounded, and each error names its field.
 */
public record PartitionListZnode(List<TopicPartition> partitions) {
    public static PartitionListZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "a list of partitions", json -> new PartitionListZnode(partitionsIn(json)));
    }

    public byte[] toBytes() {
        return bytes(partitions.stream().map(PartitionListZnode::entryOf).toList());
    }

    static List<JsonObject> entries(JsonObject json) {
        return listOf(JsonObject.class, json.getValue("partitions"), "\"partitions\" must be a list of objects");
    }

    private static List<TopicPartition> partitionsIn(JsonObject json) {
        return entries(json).stream().map(PartitionListZnode::partitionIn).toList();
    }

    static TopicPartition partitionIn(JsonObject entry) {
        return new TopicPartition(
                as(String.class, entry.getValue("topic"), "\"topic\" must be a name"),
                as(Integer.class, entry.getValue("partition"), "\"partition\" must be a whole number"));
    }

    static List<Integer> replicasIn(JsonObject entry) {
        return listOf(Integer.class, entry.getValue("replicas"), "\"replicas\" must be a list of broker ids");
    }

    static JsonObject entryOf(TopicPartition partition) {
        return new JsonObject().put("topic", partition.topic()).put("partition", partition.partition());
    }

    static byte[] bytes(List<JsonObject> entries) {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1).put("partitions", new JsonArray(entries)));
    }

    private static <T> List<T> listOf(Class<T> type, @Nullable Object value, String errorMessage) {
        return as(JsonArray.class, value, errorMessage).stream()
                .map(element -> as(type, element, errorMessage))
                .toList();
    }

    private static <T> T as(Class<T> type, @Nullable Object value, String errorMessage) {
        if (!type.isInstance(value)) {
            throw new IllegalArgumentException(errorMessage);
        }
        return type.cast(value);
    }
}

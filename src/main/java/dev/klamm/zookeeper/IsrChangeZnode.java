package dev.klamm.zookeeper;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Tells the controller that a leader has itself written these partitions' states, as older Kafka brokers do. */
public record IsrChangeZnode(List<TopicPartition> partitions) {
    public static IsrChangeZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "an ISR change", json -> {
            JsonArray entries = json.getJsonArray("partitions");
            return new IsrChangeZnode(IntStream.range(0, entries.size())
                    .mapToObj(entries::getJsonObject)
                    .map(entry -> new TopicPartition(ZnodeJson.text(entry, "topic"), entry.getInteger("partition")))
                    .toList());
        });
    }

    public byte[] toBytes() {
        var entries = new JsonArray();
        partitions.forEach(
                p -> entries.add(new JsonObject().put("topic", p.topic()).put("partition", p.partition())));
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1).put("partitions", entries));
    }
}

package dev.klamm.zookeeper.znode;

import org.apache.kafka.common.Uuid;

/**
 * The marker that requests a topic's deletion. Kafka ignores its data.
 *
 * @param topicId {@link Uuid#ZERO_UUID} for whichever topic has the marker's name, as with Kafka and its tools
 */
public record TopicDeletionZnode(Uuid topicId) {
    public static TopicDeletionZnode parse(byte[] data) {
        try {
            return new TopicDeletionZnode(ZnodeJson.parse(
                    data, "a topic's id", json -> Uuid.fromString(ZnodeJson.text(json, "klamm_topic_id"))));
        } catch (IllegalArgumentException notOurs) {
            return new TopicDeletionZnode(Uuid.ZERO_UUID);
        }
    }

    public boolean isMeantFor(Uuid id) {
        return topicId.equals(Uuid.ZERO_UUID) || topicId.equals(id);
    }

    public byte[] toBytes() {
        return ZnodeJson.bytes(ZnodeJson.ofVersion(1).put("klamm_topic_id", topicId.toString()));
    }
}

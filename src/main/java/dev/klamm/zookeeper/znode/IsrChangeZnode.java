package dev.klamm.zookeeper.znode;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** Tells the controller that a leader has itself written these partitions' states, as older Kafka brokers do. */
public record IsrChangeZnode(List<TopicPartition> partitions) {
    public static IsrChangeZnode parse(byte[] data) {
        return ZnodeJson.parse(data, "an ISR change", json -> new IsrChangeZnode(PartitionListJson.partitionsIn(json)));
    }

    public byte[] toBytes() {
        return PartitionListJson.bytes(
                partitions.stream().map(PartitionListJson::entryOf).toList());
    }
}

package dev.klamm.zookeeper.znode;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** The partitions that an operator wants led by their preferred replicas. */
public record PreferredElectionZnode(List<TopicPartition> partitions) {
    public static PreferredElectionZnode parse(byte[] data) {
        return ZnodeJson.parse(
                data, "a list of partitions", json -> new PreferredElectionZnode(PartitionListJson.partitionsIn(json)));
    }

    public byte[] toBytes() {
        return PartitionListJson.bytes(
                partitions.stream().map(PartitionListJson::entryOf).toList());
    }
}

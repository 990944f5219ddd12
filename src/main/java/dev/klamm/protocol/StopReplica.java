package dev.klamm.protocol;

import dev.klamm.protocol.codec.Field;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** Version 4 of the request by which the controller stops a broker's replicas, and may delete them. */
public final class StopReplica {
    private StopReplica() {}

    /** In place of a leader epoch: the topic is being deleted, which overrides every epoch. */
    public static final int EPOCH_DURING_DELETE = -2;
    /** In place of a leader epoch: the controller has none to give. */
    public static final int NO_EPOCH = -1;

    /** The sequence is that of {@link LeaderAndIsr.Request}. */
    public record Request(
            int controllerId,
            boolean fromKRaft,
            int controllerEpoch,
            long brokerEpoch,
            List<Topic> topics,
            @Field(tag = Field.FIRST_OWN_TAG) long sequence) {}

    /** The id is {@link Uuid#ZERO_UUID} where the controller sends none, as Kafka's does. */
    public record Topic(
            String name,
            List<Partition> partitions,
            @Field(tag = Field.FIRST_OWN_TAG) Uuid id) {}

    /** The unclean epoch is that of {@link LeaderAndIsr.Partition}. */
    public record Partition(
            int index,
            int leaderEpoch,
            boolean delete,
            @Field(tag = Field.FIRST_OWN_TAG) int uncleanEpoch) {}

    public record Response(short errorCode, List<PartitionResult> partitions) {}

    public record PartitionResult(String topic, int index, short errorCode) {}
}

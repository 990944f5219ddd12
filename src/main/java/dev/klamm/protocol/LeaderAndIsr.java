package dev.klamm.protocol;

import java.util.List;
import org.apache.kafka.common.Uuid;

/** Version 7 of the request by which the controller tells a broker which partitions it leads and follows. */
public final class LeaderAndIsr {
    private LeaderAndIsr() {}

    /** The request names some of the broker's replicas. */
    public static final byte INCREMENTAL = 1;
    /** The request names all of the broker's replicas. */
    public static final byte FULL = 2;

    public record Request(
            int controllerId,
            boolean fromKRaft,
            int controllerEpoch,
            long brokerEpoch,
            byte type,
            List<Topic> topics,
            List<Leader> liveLeaders) {}

    public record Topic(String name, Uuid id, List<Partition> partitions) {}

    public record Partition(
            int index,
            int controllerEpoch,
            int leader,
            int leaderEpoch,
            List<Integer> isr,
            int partitionEpoch,
            List<Integer> replicas,
            List<Integer> addingReplicas,
            List<Integer> removingReplicas,
            boolean isNew,
            byte leaderRecoveryState) {}

    /** A leader's address on the inter-broker listener. */
    public record Leader(int brokerId, String host, int port) {}

    public record Response(short errorCode, List<TopicResult> topics) {}

    public record TopicResult(Uuid topicId, List<PartitionResult> partitions) {}

    public record PartitionResult(int index, short errorCode) {}
}

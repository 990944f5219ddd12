package dev.klamm.protocol;

import dev.klamm.protocol.codec.Field;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** Version 7 of the request by which the controller tells a broker which partitions it leads and follows. */
public final class LeaderAndIsr {
    private LeaderAndIsr() {}

    /** The request names some of the broker's replicas. */
    public static final byte INCREMENTAL = 1;
    /** The request names all of the broker's replicas. */
    public static final byte FULL = 2;

    /** A controller increases {@code sequence} with each request, so that a late one is rejected. Kafka sends none. */
    public record Request(
            int controllerId,
            boolean fromKRaft,
            int controllerEpoch,
            long brokerEpoch,
            byte type,
            List<Topic> topics,
            List<Leader> liveLeaders,
            @Field(tag = Field.FIRST_OWN_TAG) long sequence) {}

    public record Topic(String name, Uuid id, List<Partition> partitions) {}

    /**
     * One partition's leader and replicas.
     *
     * @param minIsr the high watermark must not advance while the ISR is smaller than this; the controller relies on
     *     that
     * @param uncleanEpoch the latest leader epoch whose leader may have lacked committed records, or 0
     */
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
            byte leaderRecoveryState,
            @Field(tag = Field.FIRST_OWN_TAG) int minIsr,
            @Field(tag = Field.FIRST_OWN_TAG + 1) int uncleanEpoch) {}

    /** A leader's address on the inter-broker listener. */
    public record Leader(int brokerId, String host, int port) {}

    public record Response(short errorCode, List<TopicResult> topics) {}

    public record TopicResult(Uuid topicId, List<PartitionResult> partitions) {}

    /** With CORRUPT_MESSAGE the replica has taken its role, and asks that an intact one lead. */
    public record PartitionResult(int index, short errorCode) {}
}

package dev.klamm.protocol;

import dev.klamm.protocol.codec.Field;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Version 8 of the request that carries all live brokers, and the partitions that changed, to a broker's cache. */
public final class UpdateMetadata {
    private UpdateMetadata() {}

    /** In place of a leader: the partition is being deleted. */
    public static final int LEADER_DURING_DELETE = -2;

    /** The request names the partitions that changed. Kafka on ZooKeeper sends no other type. */
    public static final byte INCREMENTAL = 0;
    /** The request names every partition, so the broker forgets all others. */
    public static final byte FULL = 2;

    /** The sequence is that of {@link LeaderAndIsr.Request}. */
    public record Request(
            int controllerId,
            boolean fromKRaft,
            @Field(tag = 0) byte type,
            int controllerEpoch,
            long brokerEpoch,
            List<Topic> topics,
            List<Broker> liveBrokers,
            @Field(tag = Field.FIRST_OWN_TAG) long sequence) {}

    public record Topic(String name, Uuid id, List<Partition> partitions) {}

    public record Partition(
            int index,
            int controllerEpoch,
            int leader,
            int leaderEpoch,
            List<Integer> isr,
            int partitionEpoch,
            List<Integer> replicas,
            List<Integer> offlineReplicas) {}

    public record Broker(
            int id,
            List<Endpoint> endpoints,
            @Nullable String rack,
            @Field(tag = Field.FIRST_OWN_TAG) boolean cordoned) {
        public Broker(int id, List<Endpoint> endpoints, @Nullable String rack) {
            this(id, endpoints, rack, false);
        }
    }

    public record Endpoint(int port, String host, String listener, short securityProtocol) {}

    public record Response(short errorCode) {}
}

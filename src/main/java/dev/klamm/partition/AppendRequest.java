package dev.klamm.partition;

import dev.klamm.log.producer.AppendOrigin;
import java.nio.ByteBuffer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** One batch for one partition. */
public record AppendRequest(TopicPartition partition, ByteBuffer batch, Acks acks, long timeoutMs, Source source) {
    public static final int ANY_EPOCH = -1;

    /** What the answer waits for. */
    public enum Acks {
        /** The append alone, since nobody will hear the answer. */
        NONE,
        /** The append, by a leader that holds its lease. Without the lease, the whole ISR. */
        LEADER,
        /** The whole ISR, and the disk where the leader is alone in it. */
        ALL
    }

    /** Who made the batch. Only a client's needs checking. */
    public sealed interface Source {
        /** The only epoch in which the batch may be appended, or {@link #ANY_EPOCH}. */
        int leaderEpoch();

        AppendOrigin origin();
    }

    /** A producer. The topic id is zero where its request names topics. */
    public record Client(
            short produceVersion, Uuid topicId, @Nullable String transactionalId) implements Source {
        private static final short FIRST_VERSION_THAT_ADDS_PARTITIONS = 12;

        @Override
        public int leaderEpoch() {
            return ANY_EPOCH;
        }

        @Override
        public AppendOrigin origin() {
            return addsPartitions() ? AppendOrigin.CLIENT_V2 : AppendOrigin.CLIENT;
        }

        boolean addsPartitions() {
            return produceVersion >= FIRST_VERSION_THAT_ADDS_PARTITIONS;
        }
    }

    /** A coordinator's own records. */
    public record Coordinator(int leaderEpoch) implements Source {
        @Override
        public AppendOrigin origin() {
            return AppendOrigin.COORDINATOR;
        }
    }

    record End(int leaderEpoch, TxnMarker marker) implements Source {
        @Override
        public AppendOrigin origin() {
            return marker.bumpsEpoch() ? AppendOrigin.COORDINATOR_V2 : AppendOrigin.COORDINATOR;
        }
    }

    /**
     * Where the batch is.
     *
     * @param logAppendTimeMs -1 unless the topic stamps records itself
     * @param replicated false if followers have yet to copy it, which {@link Partitions#awaitReplicated} waits for
     */
    public record Result(long baseOffset, long logAppendTimeMs, long logStartOffset, boolean replicated) {}
}

package dev.klamm.partition.internal;

import dev.klamm.partition.TxnMarker;
import dev.klamm.partition.TxnVerification;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import org.apache.kafka.common.TopicPartition;

/**
 * What a coordinator needs of the partitions that hold its state. Calls are made on an event loop and complete there.
 * A refusal fails the future with Kafka's exception; once the replica no longer leads in the given epoch, that is
 * {@code NotLeaderOrFollowerException}.
 */
public interface InternalLogs {
    /** Is told when this broker starts or stops leading a partition of one topic, in order, on its data loop. */
    interface LeadershipListener {
        /** Also called for each new epoch of a replica that goes on leading. */
        void onLeader(TopicPartition partition, int leaderEpoch);

        void onResigned(TopicPartition partition);
    }

    /** To be called before the broker registers. */
    void watchLeadership(String topic, LeadershipListener listener);

    /**
     * Appends one uncompressed batch after those of earlier calls from this loop, and completes with its base offset
     * once it is committed. After a timeout or a change of leader, the batch may be in the log all the same.
     */
    Future<Long> appendCommitted(TopicPartition partition, int leaderEpoch, ByteBuffer batch, long timeoutMs);

    /** As {@link #appendCommitted}, in the same order, for the end of a transaction. */
    Future<Void> appendMarker(TopicPartition partition, int leaderEpoch, TxnMarker marker, long timeoutMs);

    /**
     * Verifies that the partition is part of the producer's transaction. Call it before appending a transactional
     * batch. The batch is rejected otherwise, and also if the transaction's marker has been appended since.
     */
    Future<Void> verifyTransaction(TopicPartition partition, TxnVerification verification);

    /** Completes with the log's present end offset once everything below it is committed. */
    Future<Long> awaitCommitted(TopicPartition partition, int leaderEpoch, long timeoutMs);

    /**
     * Copies committed batches to the heap, from the one that holds the offset or else the next one. The last may be
     * incomplete, but never the first. The buffer is empty if nothing is left.
     */
    Future<ByteBuffer> readCommitted(TopicPartition partition, int leaderEpoch, long offset, int maxBytes);
}

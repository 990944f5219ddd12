package dev.klamm.partition;

import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.partition.throttle.ByteRateThrottle;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a fetch. A read that finds nothing stays registered with the replica as a watch, so a partition
 * costs a fetch session nothing until it changes.
 *
 * @param topicId zero if the request uses topic names
 * @param followerStartOffset the log start offset of a fetching follower
 * @param maxBytes negative to get only the offsets, and no records
 */
public record ReadRequest(
        Reader reader,
        TopicPartition partition,
        Uuid topicId,
        long offset,
        long followerStartOffset,
        int leaderEpoch,
        int lastFetchedEpoch,
        int maxBytes,
        Watcher watcher) {

    /**
     * Who fetches.
     *
     * @param replicaId negative for a consumer
     * @param wantsMore whether to keep watching after records were found, because {@code fetch.min.bytes} is above 1
     */
    public record Reader(
            int replicaId,
            long brokerEpoch,
            String rack,
            boolean mayReadFollower,
            boolean wantsMore,
            boolean readCommitted) {
        /** Kafka's tools pass this id to look at any replica, up to its end. */
        public static final int DEBUGGER = -2;

        public boolean isFollower() {
            return replicaId >= 0;
        }
    }

    /** Receives one partition's results, on its data loop. A replica keeps only each watcher's latest read. */
    public interface Watcher {
        /** Whether a fetch is waiting. If so, a change is read at once, which saves two hops between threads. */
        boolean isWaiting();

        /** The watcher becomes the owner of the result's slice. */
        void onResult(ReadRequest read, Result result);

        /** The partition changed while no fetch was waiting. This ends the watch. */
        void onStale(ReadRequest read);
    }

    /**
     * What a read found.
     *
     * @param aborted the aborted transactions in the slice, for a reader of committed records
     * @param preferredReplica where the consumer should read instead, or -1
     * @param askAgain whether the next fetch should repeat the read even if the partition stays as it is
     * @param throttle the replication throttle to charge for the bytes that are sent, or null if none applies
     */
    public record Result(
            Errors error,
            long highWatermark,
            long lastStableOffset,
            long logStartOffset,
            long firstRetriableOffset,
            long purgedOffset,
            @Nullable LogSlice slice,
            List<AbortedTransaction> aborted,
            @Nullable EpochEnd diverging,
            int preferredReplica,
            boolean askAgain,
            @Nullable ByteRateThrottle throttle) {
        public static Result of(Errors error) {
            return new Result(error, -1, -1, -1, -1, 0, null, List.of(), null, -1, true, null);
        }

        /** Whether to respond at once: the fetcher must act on this result, or others need its slice's memory. */
        public boolean isUrgent() {
            return error != Errors.NONE
                    || diverging != null
                    || preferredReplica >= 0
                    || (slice != null && slice.isUrgent());
        }

        public int sizeBytes() {
            return slice == null ? 0 : slice.sizeBytes();
        }

        public void release() {
            if (slice != null) {
                slice.release();
            }
        }
    }
}

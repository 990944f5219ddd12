package dev.klamm.protocol;

import dev.klamm.protocol.codec.Field;
import java.util.List;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Klamm's own requests for how far a share group is. The group's coordinator takes each partition's {@link State} from the
 * share coordinators, and has the partitions' leaders fill in the rest. Any number may be {@link #UNKNOWN}.
 */
public final class ShareProgress {
    public static final RequestProbe PROBE = new RequestProbe("shares", Field.FIRST_OWN_TAG + 61);
    public static final long UNKNOWN = -1;

    private ShareProgress() {}

    /** To the group's coordinator. */
    public record Describe(String groupId) {}

    /** From the group's coordinator to a leader, which leaves out the partitions that it does not lead. */
    public record Complete(String groupId, List<Partition> partitions) {}

    public record Response(short errorCode, List<Partition> partitions) {
        public static Response of(List<Partition> partitions) {
            return new Response(Errors.NONE.code(), partitions);
        }

        public static Response refusal(Errors error) {
            return new Response(error.code(), List.of());
        }
    }

    public record Partition(String topic, Uuid topicId, int index, State state, Records records, Delivery delivery) {
        public static Partition withoutLeader(TopicIdPartition id, State state) {
            return new Partition(
                    id.topic(), id.topicId(), id.partition(), state, Records.UNANSWERED, Delivery.UNANSWERED);
        }

        public TopicPartition id() {
            return new TopicPartition(topic, index);
        }

        /** The offsets that are not finished. */
        public long lag() {
            return state.startOffset() == UNKNOWN || records.endOffset() == UNKNOWN
                    ? UNKNOWN
                    : Math.max(0, records.endOffset() - state.startOffset() - state.finished());
        }

        /** For a caller who may not learn the names of topics, which the reasons may hold. */
        public Partition withoutReasons() {
            var plain = new Delivery(
                    delivery.inFlight,
                    delivery.awaitingDeadLetter,
                    delivery.windowFull,
                    delivery.exhausted,
                    delivery.deletedUndelivered,
                    delivery.deadLetterFailure == null ? null : "");
            return new Partition(
                    topic, topicId, index, state.withFailure(state.failure == null ? null : ""), records, plain);
        }
    }

    /**
     * A share partition's state, without its batches.
     *
     * @param startOffset also unknown until {@code share.auto.offset.reset} has chosen it
     * @param finished how many offsets from {@code startOffset} on are in a final state
     * @param missing whether the share coordinator has no state, although the group has initialized it
     * @param failure why the state cannot be read or written
     */
    public record State(
            int epoch,
            long startOffset,
            long finished,
            long redelivered,
            long deadLettered,
            boolean missing,
            @Nullable String failure) {
        public static final State UNREAD = new State((int) UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, false, null);
        public static final State MISSING = new State((int) UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, true, null);

        public State withFailure(@Nullable String reason) {
            return new State(epoch, startOffset, finished, redelivered, deadLettered, missing, reason);
        }
    }

    /** {@code oldestMs} is the timestamp of the batch that has the first unfinished record. */
    public record Records(long logStartOffset, long endOffset, long oldestMs) {
        public static final Records UNANSWERED = new Records(UNKNOWN, UNKNOWN, UNKNOWN);
    }

    /**
     * What only the leader knows. Its two totals begin when it loads the share partition.
     *
     * @param exhausted records that reached the delivery limit while the group had no dead-letter topic
     * @param deletedUndelivered records that the log dropped before their first delivery
     */
    public record Delivery(
            long inFlight,
            long awaitingDeadLetter,
            boolean windowFull,
            long exhausted,
            long deletedUndelivered,
            @Nullable String deadLetterFailure) {
        public static final Delivery UNANSWERED = new Delivery(UNKNOWN, UNKNOWN, false, UNKNOWN, UNKNOWN, null);
        /** Nobody holds a record of a share partition that is not loaded. */
        public static final Delivery NOT_LOADED = new Delivery(0, UNKNOWN, false, 0, 0, null);
    }
}

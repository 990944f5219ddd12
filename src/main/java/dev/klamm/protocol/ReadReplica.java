package dev.klamm.protocol;

import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * The request by which a broker copies checked batches from any other replica, whatever its role, to repair its own
 * log. A replica that finds damage while it reads begins its own repair.
 */
public final class ReadReplica {
    private ReadReplica() {}

    /**
     * Asks for the batches from {@code offset} on that lie wholly below {@code limitOffset}.
     *
     * @param leaderEpoch the latest epoch that the two logs may share
     */
    public record Request(String topic, Uuid topicId, int partition, long offset, long limitOffset, int leaderEpoch) {}

    /**
     * What the replica has of those offsets.
     *
     * @param endOffset the log has no other batch from the requested offset up to here. It is the requested offset if
     *     the replica cannot serve that.
     * @param resumeOffset if it cannot, the next offset that it may have
     */
    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes that nobody compares.
    public record Response(short errorCode, LogState log, byte[] batches, long endOffset, long resumeOffset) {
        public static Response refusal(Errors error) {
            return new Response(error.code(), new LogState(-1, false, -1, -1, -1, 0, 0), new byte[0], -1, -1);
        }
    }

    /**
     * What tells the requester whether the batches fit into its own log.
     *
     * @param ledEpoch the leader epoch in which the replica leads, or -1
     * @param epoch the greatest leader epoch of this log that is not above the requested one
     * @param epochEndOffset where that epoch ends
     * @param cleanedOffset the tombstones and markers below it have removed what they make obsolete
     * @param purgedOffset those below it may be gone themselves
     */
    public record LogState(
            int ledEpoch,
            boolean damaged,
            int epoch,
            long epochEndOffset,
            long highWatermark,
            long cleanedOffset,
            long purgedOffset) {}
}

package dev.klamm.log.producer;

/**
 * The offsets that a leader sends to a follower along with the batches.
 *
 * @param firstRetriableOffset see {@link ProducerExpiry#firstRetriableOffset}. {@link #UNKNOWN} from a Kafka leader,
 *     which does not send it.
 */
public record LeaderOffsets(long highWatermark, long firstRetriableOffset) {
    public static final long UNKNOWN = -1;
}

package dev.klamm.log.producer;

/**
 * What a leader says of its log along with the batches that it sends to a follower.
 *
 * @param firstRetriableOffset see {@link ProducerExpiry#firstRetriableOffset}. {@link #UNKNOWN} from a Kafka leader,
 *     which does not send it.
 */
public record LeaderOffsets(long highWatermark, long firstRetriableOffset) {
    public static final long UNKNOWN = -1;
}

package dev.klamm.log;

/**
 * What a leader says of its log along with the batches that it sends to a follower.
 *
 * @param firstRetriableOffset its {@link ProducerExpiry#firstRetriableOffset}, or {@link #UNKNOWN} if it does not say, as Kafka does
 *     not
 */
public record LeaderOffsets(long highWatermark, long firstRetriableOffset) {
    public static final long UNKNOWN = -1;
}

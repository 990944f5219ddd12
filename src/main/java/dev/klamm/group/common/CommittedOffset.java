package dev.klamm.group.common;

import org.apache.kafka.common.Uuid;

/**
 * A group's committed offset in one partition.
 *
 * @param topicId {@link Uuid#ZERO_UUID} where the offset was stored without one, as Kafka 3.9 does
 * @param leaderEpoch -1 where the client gave none
 * @param expiryTimeMs {@link #NO_EXPIRY}, unless an old client chose its own retention
 */
public record CommittedOffset(
        Uuid topicId, long offset, int leaderEpoch, String metadata, long commitTimeMs, long expiryTimeMs) {
    public static final long NO_EXPIRY = -1;

    /** What is reported where nothing is committed. */
    public static final CommittedOffset NONE = new CommittedOffset(Uuid.ZERO_UUID, -1, -1, "", -1, NO_EXPIRY);

    public CommittedOffset withTopicId(Uuid id) {
        return id.equals(topicId)
                ? this
                : new CommittedOffset(id, offset, leaderEpoch, metadata, commitTimeMs, expiryTimeMs);
    }

    /**
     * Caps the commit time at the record's timestamp. Kafka stores the time that a client sends in OffsetCommit v1, and
     * an offset with a time far in the future would never expire.
     */
    public CommittedOffset withCommitTimeAtMost(long writtenMs) {
        return writtenMs < 0 || commitTimeMs <= writtenMs
                ? this
                : new CommittedOffset(topicId, offset, leaderEpoch, metadata, writtenMs, expiryTimeMs);
    }

    public boolean hasTopicId() {
        return !topicId.equals(Uuid.ZERO_UUID);
    }

    /** Such an offset is hidden from all requests until its tombstone is written. */
    public boolean isOfDeletedTopic() {
        return topicId.equals(TopicRegistry.DELETED);
    }
}

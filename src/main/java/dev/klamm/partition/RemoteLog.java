package dev.klamm.partition;

import dev.klamm.log.CommittedSlice;
import dev.klamm.log.TimestampedOffset;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.files.ResumePoint;
import io.vertx.core.Future;

/**
 * One partition's remote tier, which all its replicas share. It is used on the replica's loop. A failure of the store
 * or of ZooKeeper is one of Kafka's exceptions, so that it is never taken for a disk failure.
 */
public interface RemoteLog {
    /**
     * The offsets that the remote tier holds. Only committed records are uploaded, so no election truncates them.
     *
     * @param lastEpoch the leader epoch of the last record, if it is known
     */
    record Extent(long startOffset, long endOffset, int lastEpoch, long sizeBytes) {
        public static final Extent NONE = new Extent(0, 0, EpochEnd.NO_EPOCH, 0);

        public boolean isEmpty() {
            return startOffset >= endOffset;
        }
    }

    /** The extent as last read. On a leader it is up to date. */
    Extent extent();

    /** Fences all earlier leaders. Afterwards only this replica changes the extent. */
    Future<Void> takeOver(int leaderEpoch);

    /** Where the remote tier ends now. */
    Future<ResumePoint> resumePoint();

    /** For a leader, about once a second: uploads, applies retention and deletes unused objects, in the background. */
    void lead(int leaderEpoch);

    /** For a follower, about once a second: keeps the extent fresh. */
    void follow();

    /** Ends the background work of {@link #lead} and {@link #follow}. */
    void stopBackgroundWork();

    /** Reads from the first batch that has this offset or a later one. The future is already complete if cached. */
    Future<CommittedSlice> read(long offset, int maxBytes);

    /** The leader epoch of the extent's first record, or {@link EpochEnd#NO_EPOCH} until the store has returned it. */
    int firstEpoch();

    /** As {@link dev.klamm.log.Log#endOf}, for an epoch below the extent's last. Already complete if cached. */
    Future<EpochEnd> endOf(int leaderEpoch);

    Future<TimestampedOffset> offsetForTimestamp(long timestampMs);

    Future<TimestampedOffset> offsetOfMaxTimestamp();

    /** For a leader. Completes once no later leader can serve the records below the offset. */
    Future<Void> deleteBelow(long offset, int leaderEpoch);
}

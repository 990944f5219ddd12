package dev.klamm.partition;

import dev.klamm.log.CommittedSlice;
import dev.klamm.log.TimestampedOffset;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.files.ResumePoint;
import io.vertx.core.Future;

/**
 * The older records of one partition, which all its replicas share. It is used on the replica's loop. A failure of the
 * store or of ZooKeeper is one of Kafka's exceptions, so that it never passes for a failure of the disk.
 */
public interface RemoteLog {
    /**
     * The offsets that the remote tier holds. Only committed records get there, so no election takes them back.
     *
     * @param lastEpoch that of the last record, if it is known
     */
    record Extent(long startOffset, long endOffset, int lastEpoch, long sizeBytes) {
        public static final Extent NONE = new Extent(0, 0, EpochEnd.NO_EPOCH, 0);

        public boolean isEmpty() {
            return startOffset >= endOffset;
        }
    }

    /** As last heard. A leader's is up to date. */
    Extent extent();

    /** Shuts out all earlier leaders. Afterwards the extent changes only through this replica. */
    Future<Void> takeOver(int leaderEpoch);

    /** Where the remote tier ends now. */
    Future<ResumePoint> resumePoint();

    /** For a leader, about once a second: uploads, applies retention and collects leftovers, in the background. */
    void lead(int leaderEpoch);

    /** For a follower, about once a second: keeps the extent fresh. */
    void follow();

    /** Ends the work of either role. */
    void rest();

    /** Reads from the batch that holds an offset of the extent, or the next. Complete at once if it is cached. */
    Future<CommittedSlice> read(long offset, int maxBytes);

    /** That of the extent's first record. Until the store has told it, this is {@link EpochEnd#NO_EPOCH}. */
    int firstEpoch();

    /** As {@link dev.klamm.log.Log#endOf}, for an epoch below the extent's last. Complete at once if it is cached. */
    Future<EpochEnd> endOf(int leaderEpoch);

    Future<TimestampedOffset> offsetForTimestamp(long timestampMs);

    Future<TimestampedOffset> offsetOfMaxTimestamp();

    /** For a leader. Completes once no later leader can serve the records below the offset. */
    Future<Void> deleteBelow(long offset, int leaderEpoch);
}

package dev.klamm.partition;

import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.producer.LeaderOffsets;
import java.nio.ByteBuffer;

/** What a leader's answer means for a follower's log. */
public sealed interface FetchOutcome {
    /** Batches that continue the log. The last may be cut short. */
    record Records(ByteBuffer batches, long highWatermark, long logStartOffset, long firstRetriableOffset)
            implements FetchOutcome {
        /** From a leader that does not say which producers have expired. */
        public Records(ByteBuffer batches, long highWatermark, long logStartOffset) {
            this(batches, highWatermark, logStartOffset, LeaderOffsets.UNKNOWN);
        }
    }

    /** The logs differ. This is the newest epoch that they may share, and where it ends in the leader's. */
    record Diverged(EpochEnd leaders) implements FetchOutcome {}

    /** The follower is to go on where the remote tier ends. */
    record Tiered() implements FetchOutcome {}

    /** The follower's log ends outside the leader's, which has these offsets. */
    record OutOfRange(long leaderStartOffset, long leaderEndOffset) implements FetchOutcome {}
}

package dev.klamm.partition;

import dev.klamm.log.files.EpochEnd;
import java.nio.ByteBuffer;

/** What a leader's fetch response means for a follower's log. */
public sealed interface FetchOutcome {
    /** Batches that continue the log. The last may be incomplete. */
    record Records(
            ByteBuffer batches, long highWatermark, long logStartOffset, long firstRetriableOffset, long purgedOffset)
            implements FetchOutcome {}

    /** The logs diverge. Holds the newest epoch that they may share, and its end offset in the leader's log. */
    record Diverged(EpochEnd leaders) implements FetchOutcome {}

    /** The follower must skip to the end of the remote tier. */
    record Tiered() implements FetchOutcome {}

    /** The follower's end offset is outside the leader's log, whose start and end offsets these are. */
    record OutOfRange(long leaderStartOffset, long leaderEndOffset) implements FetchOutcome {}
}

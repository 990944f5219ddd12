package dev.klamm.share;

import dev.klamm.share.state.DeliveryTotals;
import org.apache.kafka.common.TopicIdPartition;
import org.jspecify.annotations.Nullable;

/**
 * A loaded share partition, as its leader sees it.
 *
 * @param inFlight the records that members hold
 * @param awaitingDeadLetter the records that were given up, and are not in the dead-letter topic yet
 * @param deadLetterFailure why the last write to that topic failed, or null
 * @param finished the offsets from the start offset on that are in a final state
 * @param stateFailure why the last write of the state failed, or null
 */
public record SharePartitionStatus(
        String groupId,
        TopicIdPartition partition,
        long startOffset,
        long inFlight,
        long awaitingDeadLetter,
        @Nullable String deadLetterFailure,
        DeliveryTotals totals,
        int stateEpoch,
        long finished,
        boolean windowFull,
        long exhausted,
        long deletedUndelivered,
        @Nullable String stateFailure) {}

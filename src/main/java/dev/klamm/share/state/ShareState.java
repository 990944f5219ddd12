package dev.klamm.share.state;

import java.util.List;

/**
 * The stored progress of a share partition. An offset from {@code startOffset} on that no batch covers is undelivered.
 *
 * @param stateEpoch changes when an operator moves the start offset, or the state is deleted and initialized again
 * @param writtenEpoch the leader epoch of the last {@link ShareUpdate} that was stored, or -1
 * @param startOffset everything below it is finished; {@link #NO_OFFSET} until the first leader has chosen one
 * @param batches in order, without overlaps, and none below {@code startOffset}
 */
public record ShareState(
        int stateEpoch, int writtenEpoch, long startOffset, List<StateBatch> batches, DeliveryTotals totals) {
    public static final long NO_OFFSET = -1;
}

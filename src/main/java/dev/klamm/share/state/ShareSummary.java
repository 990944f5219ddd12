package dev.klamm.share.state;

/**
 * A {@link ShareState} without its batches.
 *
 * @param leaderEpoch the highest that has read or written the state
 * @param finishedCount how many offsets from {@code startOffset} on are in a final state
 */
public record ShareSummary(
        int stateEpoch, int leaderEpoch, long startOffset, long finishedCount, DeliveryTotals totals) {}

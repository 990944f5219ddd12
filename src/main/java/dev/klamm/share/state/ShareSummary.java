package dev.klamm.share.state;

/**
 * A {@link ShareState} without its batches.
 *
 * @param leaderEpoch the highest that has read or written the state
 * @param finishedCount how many offsets from {@code startOffset} on are in a final state
 */
public record ShareSummary(
        int stateEpoch, int leaderEpoch, long startOffset, long finishedCount, DeliveryTotals totals) {
    /** The finished count as Kafka has it. */
    int deliveryCompleteCount() {
        return startOffset == ShareState.NO_OFFSET ? -1 : (int) Math.min(Integer.MAX_VALUE, finishedCount);
    }
}

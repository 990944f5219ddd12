package dev.klamm.share.state;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a coordinator has of one share partition, and so one value of its topic.
 *
 * @param leaderEpoch the highest that has read or written the state
 * @param snapshotEpoch counts the key's records, as in Kafka. Nothing depends on it.
 */
public record ShareSnapshot(ShareState state, int leaderEpoch, int snapshotEpoch, long createTimeMs) {
    /** The leader epoch carries over from any earlier state, since a replaced leader stays replaced. */
    static ShareSnapshot initial(@Nullable ShareSnapshot earlier, int stateEpoch, long startOffset, long nowMs) {
        var state = new ShareState(stateEpoch, -1, startOffset, List.of(), DeliveryTotals.NONE);
        return earlier == null
                ? new ShareSnapshot(state, 0, 0, nowMs)
                : new ShareSnapshot(state, earlier.leaderEpoch, earlier.snapshotEpoch + 1, nowMs);
    }

    ShareSnapshot readIn(int newLeaderEpoch) {
        return new ShareSnapshot(state, newLeaderEpoch, snapshotEpoch + 1, createTimeMs);
    }

    /** For an update whose epochs have been checked. */
    ShareSnapshot with(ShareUpdate update) {
        long startOffset = state.startOffset();
        List<StateBatch> batches = state.batches();
        if (update.leaderEpoch() > state.writtenEpoch()) {
            startOffset = Math.min(startOffset, update.truncateTo());
            batches = StateBatches.below(batches, update.truncateTo());
        }
        startOffset = Math.max(startOffset, update.startOffset());
        var totals = new DeliveryTotals(
                Math.max(state.totals().redelivered(), update.totals().redelivered()),
                Math.max(state.totals().deadLettered(), update.totals().deadLettered()));
        var merged = new ShareState(
                state.stateEpoch(),
                update.leaderEpoch(),
                startOffset,
                StateBatches.merge(batches, update.batches(), startOffset),
                totals);
        return new ShareSnapshot(merged, update.leaderEpoch(), snapshotEpoch + 1, createTimeMs);
    }

    ShareSummary summary() {
        long finishedCount = 0;
        for (StateBatch batch : state.batches()) {
            finishedCount += batch.state().isFinal() ? batch.lastOffset() - batch.firstOffset() + 1 : 0;
        }
        return new ShareSummary(state.stateEpoch(), leaderEpoch, state.startOffset(), finishedCount, state.totals());
    }
}

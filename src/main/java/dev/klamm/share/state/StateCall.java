package dev.klamm.share.state;

import dev.klamm.coordinator.CoordinatorRecord;
import org.jspecify.annotations.Nullable;

/** One operation on one share partition. */
public record StateCall(ShareKey key, StateOperation operation) {
    /** Why no coordinator would accept it, or null. */
    @Nullable
    String flaw() {
        if (key.groupId().isEmpty() || !CoordinatorRecord.fits(key.groupId())) {
            return "The group id is empty or too long.";
        } else if (key.partition() < 0) {
            return "The partition is negative.";
        } else if (operation instanceof StateOperation.Initialize initialize) {
            return flawOf(initialize.stateEpoch(), 0, initialize.startOffset());
        } else if (operation instanceof StateOperation.Read read) {
            return flawOf(0, read.leaderEpoch(), 0);
        } else if (operation instanceof StateOperation.Write write) {
            return flawOf(write.update());
        }
        return operation instanceof StateOperation.Malformed malformed ? malformed.reason() : null;
    }

    private static @Nullable String flawOf(ShareUpdate update) {
        for (StateBatch batch : update.batches()) {
            if (batch.firstOffset() < 0
                    || batch.lastOffset() < batch.firstOffset()
                    || batch.lastOffset() == Long.MAX_VALUE
                    || batch.deliveryCount() < 0) {
                return "No records can be as in " + batch + ".";
            }
        }
        return flawOf(update.stateEpoch(), update.leaderEpoch(), Math.min(update.startOffset(), update.truncateTo()));
    }

    private static @Nullable String flawOf(int stateEpoch, int leaderEpoch, long offset) {
        if (stateEpoch < 0 || leaderEpoch < 0) {
            return "An epoch is negative.";
        }
        return offset < ShareState.NO_OFFSET ? "An offset is below -1." : null;
    }
}

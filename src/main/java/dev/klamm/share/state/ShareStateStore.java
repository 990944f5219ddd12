package dev.klamm.share.state;

import io.vertx.core.Future;
import java.util.Optional;

/**
 * The share coordinators, as one event loop sees them. Calls are made on that loop and complete there, once what they
 * report is committed. Each finds the key's coordinator, and retries for some seconds. Then it fails with {@code
 * CoordinatorNotAvailableException}, and may have taken effect all the same. Every call may be repeated. A
 * coordinator that has no room for new state, or for more batches, gives {@code PolicyViolationException} with the fix.
 */
public interface ShareStateStore {
    /**
     * Replaces any state of a lower epoch with a fresh one. At an equal epoch nothing changes, and at a higher one it
     * fails with {@code FencedStateEpochException}.
     */
    Future<Void> initialize(ShareKey key, int stateEpoch, long startOffset);

    /**
     * For a leader, before it delivers: afterwards no update of a lower leader epoch is stored. Empty if there is no
     * state. Fails with {@code FencedLeaderEpochException} after a later leader has read it.
     */
    Future<Optional<ShareState>> read(ShareKey key, int leaderEpoch);

    /**
     * Fails with {@code FencedLeaderEpochException} after a later leader has read the state, and with {@code
     * FencedStateEpochException} if the state is gone or has another epoch.
     */
    Future<Void> write(ShareKey key, ShareUpdate update);

    /** Empty if there is no state. It changes nothing. */
    Future<Optional<ShareSummary>> summarize(ShareKey key);

    /** Deletes the state, if there is one and its epoch is below this one. */
    Future<Void> delete(ShareKey key, int stateEpoch);
}

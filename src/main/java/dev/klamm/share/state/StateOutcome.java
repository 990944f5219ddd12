package dev.klamm.share.state;

import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A share coordinator's answer to a {@link StateCall}.
 *
 * @param found the {@link ShareState} for a read, or the {@link ShareSummary} that was asked for, if there is state
 */
public record StateOutcome(
        Errors error, @Nullable String message, @Nullable Record found) {
    static final StateOutcome DONE = new StateOutcome(Errors.NONE, null, null);
    static final StateOutcome NO_STATE_TO_WRITE =
            new StateOutcome(Errors.FENCED_STATE_EPOCH, "The share partition has no state.", null);

    public static StateOutcome refusal(Errors error) {
        return new StateOutcome(error, error.message(), null);
    }

    static StateOutcome of(@Nullable Record found) {
        return new StateOutcome(Errors.NONE, null, found);
    }
}

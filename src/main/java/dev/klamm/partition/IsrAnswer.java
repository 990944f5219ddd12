package dev.klamm.partition;

import java.util.List;

/** What became of one attempt to store an {@link IsrProposal}. */
sealed interface IsrAnswer {
    record Stored(List<Integer> isr, int partitionEpoch) implements IsrAnswer {}

    enum NotConfirmed implements IsrAnswer {
        /** The controller will store neither this attempt nor a delayed copy of it. */
        REFUSED,
        /** The stored state has moved on, perhaps through an earlier attempt. */
        OUTDATED,
        /** No answer: the attempt may have been stored, or may yet be. */
        UNKNOWN
    }
}

package dev.klamm.transaction;

import org.apache.kafka.common.protocol.Errors;

/** What a {@link TransactionRule} wants done about a request. */
sealed interface TransactionDecision {
    /** The stored state already satisfies the request. */
    record Grant(ProducerEpoch producer) implements TransactionDecision {}

    record Refuse(Errors error) implements TransactionDecision {}

    /** The request succeeds once this state is stored. */
    record Store(TransactionMetadata next) implements TransactionDecision {}

    /** This abort must be stored first. Then the rule runs again. */
    record Preempt(TransactionMetadata aborting) implements TransactionDecision {}

    /** The rule must run again once the markers are written, or a new producer id is there. */
    enum Await implements TransactionDecision {
        MARKERS,
        PRODUCER_ID
    }
}

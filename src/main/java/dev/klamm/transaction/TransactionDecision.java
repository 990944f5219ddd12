package dev.klamm.transaction;

import org.apache.kafka.common.protocol.Errors;

/** What a {@link TransactionRule} wants done about a request. */
sealed interface TransactionDecision {
    /** The request is met by what is stored already. */
    record Grant(ProducerEpoch producer) implements TransactionDecision {}

    record Refuse(Errors error) implements TransactionDecision {}

    /** The request is met once this is stored. */
    record Store(TransactionMetadata next) implements TransactionDecision {}

    /** This abort must be stored first. Then the rule is asked again. */
    record Preempt(TransactionMetadata aborting) implements TransactionDecision {}

    /** The rule is to be asked again once that is there. */
    enum Await implements TransactionDecision {
        MARKERS,
        PRODUCER_ID
    }
}

package dev.klamm.transaction;

import org.apache.kafka.common.protocol.Errors;

/** What a {@link Rule} wants done about a request. */
sealed interface Decision {
    /** The request is met by what is stored already. */
    record Grant(Producer producer) implements Decision {}

    record Refuse(Errors error) implements Decision {}

    /** The request is met once this is stored. */
    record Store(Transaction next) implements Decision {}

    /** This abort must be stored first. Then the rule is asked again. */
    record Preempt(Transaction aborting) implements Decision {}

    /** The rule is to be asked again once that is there. */
    enum Await implements Decision {
        MARKERS,
        PRODUCER_ID
    }
}

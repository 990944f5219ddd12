package dev.klamm.transaction;

import org.apache.kafka.common.protocol.Errors;

/** The coordinator's answer, in the errors of the latest versions. The value is an empty one after an error. */
public record TransactionResult<T>(Errors error, T value) {
    static <T> TransactionResult<T> of(T value) {
        return new TransactionResult<>(Errors.NONE, value);
    }

    static TransactionResult<ProducerEpoch> noProducer(Errors error) {
        return new TransactionResult<>(error, ProducerEpoch.NONE);
    }
}

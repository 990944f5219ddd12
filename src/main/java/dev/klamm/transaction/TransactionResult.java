package dev.klamm.transaction;

import org.apache.kafka.common.protocol.Errors;

/** A result, with the error codes of the latest request versions. After an error the value is an empty one. */
public record TransactionResult<T>(Errors error, T value) {
    static <T> TransactionResult<T> of(T value) {
        return new TransactionResult<>(Errors.NONE, value);
    }

    static TransactionResult<ProducerEpoch> noProducer(Errors error) {
        return new TransactionResult<>(error, ProducerEpoch.NONE);
    }
}

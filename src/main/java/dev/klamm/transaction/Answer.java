package dev.klamm.transaction;

import org.apache.kafka.common.protocol.Errors;

/** The coordinator's answer, in the errors of the latest versions. The value is an empty one after an error. */
public record Answer<T>(Errors error, T value) {
    static <T> Answer<T> of(T value) {
        return new Answer<>(Errors.NONE, value);
    }

    static Answer<Producer> noProducer(Errors error) {
        return new Answer<>(error, Producer.NONE);
    }
}

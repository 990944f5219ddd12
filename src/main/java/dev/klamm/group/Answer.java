package dev.klamm.group;

import org.apache.kafka.common.protocol.Errors;

/** A value, or an error with an empty value in its place. */
public record Answer<T>(Errors error, T value) {
    static <T> Answer<T> of(T value) {
        return new Answer<>(Errors.NONE, value);
    }
}

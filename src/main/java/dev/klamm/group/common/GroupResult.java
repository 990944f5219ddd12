package dev.klamm.group.common;

import org.apache.kafka.common.protocol.Errors;

/** A value, or an error with an empty value in its place. */
public record GroupResult<T>(Errors error, T value) {
    public static <T> GroupResult<T> of(T value) {
        return new GroupResult<>(Errors.NONE, value);
    }
}

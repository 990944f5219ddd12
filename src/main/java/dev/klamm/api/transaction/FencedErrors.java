package dev.klamm.api.transaction;

import org.apache.kafka.common.protocol.Errors;

/** The error for a fenced producer, which older versions of each request know under another name. */
final class FencedErrors {
    private FencedErrors() {}

    static short code(Errors error, short version, int firstVersionWithFenced) {
        boolean tooNew = error == Errors.PRODUCER_FENCED && version < firstVersionWithFenced;
        return (tooNew ? Errors.INVALID_PRODUCER_EPOCH : error).code();
    }
}

package dev.klamm.api.transaction;

import org.apache.kafka.common.protocol.Errors;

/** Replaces PRODUCER_FENCED with INVALID_PRODUCER_EPOCH in versions that predate it. */
final class FencedErrors {
    private FencedErrors() {}

    static short code(Errors error, short version, int firstVersionWithFenced) {
        boolean tooNew = error == Errors.PRODUCER_FENCED && version < firstVersionWithFenced;
        return (tooNew ? Errors.INVALID_PRODUCER_EPOCH : error).code();
    }
}

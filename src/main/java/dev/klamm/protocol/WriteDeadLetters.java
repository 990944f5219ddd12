package dev.klamm.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Klamm's own request, with which a broker appends one batch to a dead-letter topic that another broker leads. Produce would
 * need Write on that topic, and brokers need only have ClusterAction.
 */
public final class WriteDeadLetters {
    private WriteDeadLetters() {}

    @SuppressWarnings("ArrayRecordComponent") // Only ever sent, never compared.
    public record Request(String topic, int partition, byte[] batch) {}

    /** With no error, the batch is committed. */
    public record Response(short errorCode, @Nullable String errorMessage) {}
}

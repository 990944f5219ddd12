package dev.klamm.protocol;

import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** Asks any broker for the findings of {@code klamm doctor}. It is answered without the controller's help. */
public final class DescribeHealth {
    private DescribeHealth() {}

    /** {@code withDetails} asks for the facts that a bundle holds. */
    public record Request(List<Unreachable> unreachable, boolean withDetails) {}

    /** An advertised address that the client has tried in vain. No broker can tell what a client reaches. */
    public record Unreachable(int brokerId, String address, String reason) {}

    /**
     * Both parts are JSON, so that a command prints the findings of rules that are newer than itself.
     *
     * @param details an object with a key for each kind of fact, or no bytes
     */
    @SuppressWarnings("ArrayRecordComponent") // The codec maps Kafka's bytes to an array.
    public record Response(short errorCode, byte[] health, byte[] details) {
        public static Response refusal(Errors error) {
            return new Response(error.code(), new byte[0], new byte[0]);
        }
    }
}

package dev.klamm.broker;

import dev.klamm.api.access.HandlerRegistry;

/** Wires the Streams group protocol. */
final class StreamsSetup {
    private StreamsSetup() {}

    static void register(HandlerRegistry registry, BrokerServices base, BrokerComponents components) {}
}

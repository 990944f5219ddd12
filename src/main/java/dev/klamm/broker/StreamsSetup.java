package dev.klamm.broker;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.streams.StreamsHandlers;

/** Wires the Streams group protocol. */
final class StreamsSetup {
    private StreamsSetup() {}

    static void register(HandlerRegistry registry, BrokerServices base, BrokerComponents components) {
        StreamsHandlers.register(registry, components.groups(), base.features(), components.admin());
    }
}

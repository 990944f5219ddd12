package dev.klamm.broker;

import dev.klamm.api.access.HandlerRegistry;

/** Wires client telemetry. */
final class TelemetrySetup {
    static TelemetrySetup start(BrokerServices base, DynamicConfigManager settings, ShutdownSequence shutdown) {
        return new TelemetrySetup();
    }

    void register(HandlerRegistry registry) {}
}

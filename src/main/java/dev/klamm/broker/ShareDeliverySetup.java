package dev.klamm.broker;

import dev.klamm.api.access.HandlerRegistry;

/** Wires the share partitions and their sessions. */
final class ShareDeliverySetup {
    static ShareDeliverySetup start(
            BrokerServices base,
            DataPlane data,
            ShareStateSetup state,
            DynamicConfigManager settings,
            ShutdownSequence shutdown) {
        return new ShareDeliverySetup();
    }

    void register(HandlerRegistry registry) {}
}

package dev.klamm.broker;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.share.deadletter.DeadLetterWriter;
import dev.klamm.share.state.ShareStateStore;

/** Wires the share coordinator and the dead-letter topics. */
final class ShareStateSetup {
    static ShareStateSetup start(
            BrokerServices base,
            DataPlane data,
            TopicAdmin admin,
            DynamicConfigManager settings,
            ShutdownSequence shutdown) {
        return new ShareStateSetup();
    }

    /** To be called on the loop that will use it, at its first use. */
    ShareStateStore newStore() {
        throw new UnsupportedOperationException();
    }

    /** To be called on the loop that will use it, at its first use. */
    DeadLetterWriter newDeadLetterWriter() {
        throw new UnsupportedOperationException();
    }

    void register(HandlerRegistry registry) {}
}

package dev.klamm.broker;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.share.ShareGroupHandlers;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.ShareGroupCoordinator;
import dev.klamm.group.ShareProgressReader;
import dev.klamm.peer.InterBrokerCalls;
import dev.klamm.share.state.ShareStateStore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Wires the requests for the members and the offsets of share groups. */
record ShareGroupSetup(ShareGroupCoordinator coordinator, ShareProgressReader progress) {
    private static final long LIST_OFFSETS_TIMEOUT_MS = 5000;

    static ShareGroupSetup start(
            BrokerServices base, GroupCoordinator groups, ShareStateSetup state, ShutdownSequence shutdown) {
        var leaders = new InterBrokerCalls(
                base.metadata()::image,
                base.config().interBrokerListenerName(),
                endpoint -> base.peers().open(base.context(), endpoint, "broker-" + base.id()),
                LIST_OFFSETS_TIMEOUT_MS);
        shutdown.add(
                "the connections for the lag of share groups", () -> base.loop().execute(leaders::close));
        return new ShareGroupSetup(
                new ShareGroupCoordinator(groups),
                new ShareProgressReader(base.loop(), base.metadata()::image, storeOfOneLoop(state), leaders));
    }

    /** Makes the store at the first call, on the caller's loop, from which all later calls must come. */
    static Supplier<ShareStateStore> storeOfOneLoop(ShareStateSetup state) {
        return new Supplier<>() {
            private @Nullable ShareStateStore store;

            @Override
            public ShareStateStore get() {
                if (store == null) {
                    store = state.newStore();
                }
                return store;
            }
        };
    }

    void register(HandlerRegistry registry, BrokerServices base) {
        ShareGroupHandlers.register(registry, base.metadata(), base.features(), coordinator, progress);
    }
}

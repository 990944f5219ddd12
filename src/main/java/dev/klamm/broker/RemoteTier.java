package dev.klamm.broker;

import dev.klamm.partition.RemoteLogs;
import dev.klamm.tier.TieredStorage;

/** Starts the remote tier. It is a class of its own so that a broker without one loads nothing of it. */
final class RemoteTier {
    private RemoteTier() {}

    /** Blocks. */
    static RemoteLogs start(Foundation base, Teardown teardown) {
        var storage = new TieredStorage(
                base.config(),
                base.identity().id(),
                base.features(),
                base.metrics(),
                () -> base.loop().execute(base.counter()::advance));
        teardown.add("the remote tier", storage::close);
        base.loop()
                .execute(() -> storage.clearDeletedTopics(
                        base.loop(), base.zooKeeper(base.context()), base.metadata()));
        return storage;
    }
}

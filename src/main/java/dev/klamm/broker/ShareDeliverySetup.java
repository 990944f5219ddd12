package dev.klamm.broker;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.access.InterBrokerHandler;
import dev.klamm.api.share.ShareExchange;
import dev.klamm.capacity.Limit;
import dev.klamm.config.Settings;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ShareProgress;
import dev.klamm.share.LeaderProgress;
import dev.klamm.share.ShareLimits;
import dev.klamm.share.SharePartitions;
import org.jspecify.annotations.Nullable;

/** Wires the share partitions and their sessions. They end with their replicas and connections. */
final class ShareDeliverySetup {
    private final BrokerServices base;
    private final DataPlane data;
    private final ShareStateSetup state;
    private final DynamicConfigManager settings;
    private @Nullable SharePartitions partitions;
    private @Nullable LeaderProgress progress;

    ShareDeliverySetup(BrokerServices base, DataPlane data, ShareStateSetup state, DynamicConfigManager settings) {
        this.base = base;
        this.data = data;
        this.state = state;
        this.settings = settings;
    }

    void register(HandlerRegistry registry) {
        new ShareExchange(this::partitions, base.metadata(), base.features(), base.config())
                .register(registry, data.traffic());
        registry.add(
                Apis.COMPLETE_SHARE_PROGRESS,
                new InterBrokerHandler<>(
                        request -> progress().complete(request),
                        (request, error) -> ShareProgress.Response.refusal(error)));
    }

    private synchronized LeaderProgress progress() {
        if (progress == null) {
            progress = new LeaderProgress(data.partitions(), partitions());
        }
        return progress;
    }

    /** Made at the first use, on any thread. */
    synchronized SharePartitions partitions() {
        if (partitions == null) {
            var limits = new ShareLimits(
                    base.config().get(Settings.GROUP_SHARE_MAX_SHARE_SESSIONS), Limit.heapBytesForLimits());
            partitions = new SharePartitions(
                    data.partitions(), settings.groupOverrides(), limits, state::newStore, state::newDeadLetterWriter);
        }
        return partitions;
    }
}

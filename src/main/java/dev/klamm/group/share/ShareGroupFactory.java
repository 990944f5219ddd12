package dev.klamm.group.share;

import dev.klamm.capacity.ShardUsage;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.MembershipHost;

/** Makes the share groups of one shard, and holds what they have in common. */
public final class ShareGroupFactory {
    private final StateEpochs stateEpochs = new StateEpochs();
    private final ShardUsage heapUsage;

    public ShareGroupFactory(ShardUsage heapUsage) {
        this.heapUsage = heapUsage;
    }

    public ShareGroup create(MembershipHost host, Now now) {
        return new ShareGroup(host, stateEpochs, heapUsage, null, now);
    }

    ShareGroup restore(MembershipHost host, ShareGroupState stored, Now now) {
        return new ShareGroup(host, stateEpochs, heapUsage, stored, now);
    }

    StateEpochs stateEpochs() {
        return stateEpochs;
    }
}

package dev.klamm.group.share;

import java.util.Map;
import org.apache.kafka.common.Uuid;

/**
 * A snapshot of a share group's stored state.
 *
 * @param topicsHash a hash of the partitions that could be assigned when the epoch was last raised
 * @param emptySinceMs when the last member left, by the wall clock, or -1
 * @param targetEpoch the group's epoch when the members' targets were computed
 * @param assignedAtMs when that was, by the wall clock, or 0 if the next assignment need not wait
 */
record ShareGroupState(
        int epoch,
        long topicsHash,
        long emptySinceMs,
        int targetEpoch,
        long assignedAtMs,
        Map<String, ShareMember> members,
        Map<Uuid, ShareTopic> topics) {
    /** Epoch 0 stands for a join, so no member may be given it. */
    static final ShareGroupState NEW = new ShareGroupState(1, 0, -1, 1, 0, Map.of(), Map.of());
}

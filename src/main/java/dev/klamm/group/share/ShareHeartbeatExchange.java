package dev.klamm.group.share;

import static dev.klamm.group.share.ShareHeartbeat.refusal;

import dev.klamm.config.PerGroupSettings;
import dev.klamm.config.Settings;
import dev.klamm.coordinator.Now;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.rebalance.RebalanceCause;
import java.util.function.Consumer;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData.Assignment;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData.TopicPartitions;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Handles one valid ShareGroupHeartbeat: checks the member, applies the changes, and builds the response. */
public record ShareHeartbeatExchange(ShareGroup group, ShareHeartbeat heartbeat, Now now) {
    /** Initializing partitions takes a few writes, and until the member's next heartbeat nobody reads them. */
    private static final int PREPARING_INTERVAL_MS = 100;

    private static final int STATE_UNAVAILABLE_INTERVAL_MS = 1000;

    /** An error response also waits for the write in flight, since what caused it is undone if that write fails. */
    public void run(Consumer<ShareGroupHeartbeatResponseData> reply) {
        ShareGroupHeartbeatResponseData response = decide();
        group.save(error -> reply.accept(error == Errors.NONE ? response : refusal(error, error.message())));
        group.initializePartitions();
    }

    private ShareGroupHeartbeatResponseData decide() {
        String memberId = heartbeat.request().memberId();
        int claimedEpoch = heartbeat.request().memberEpoch();
        ShareMember known = group.members().find(memberId);
        if (known == null) {
            return heartbeat.joins() ? admit() : refusal(Errors.UNKNOWN_MEMBER_ID, "The group has no such member.");
        } else if (heartbeat.leaves()) {
            group.remove(memberId, RebalanceCause.LEFT, now);
            return new ShareGroupHeartbeatResponseData().setMemberId(memberId).setMemberEpoch(claimedEpoch);
        } else if (!heartbeat.joins() && claimedEpoch != known.epoch() && claimedEpoch != known.previousEpoch()) {
            return refusal(
                    Errors.FENCED_MEMBER_EPOCH,
                    "The member is in epoch %d, not %d. It must join again.".formatted(known.epoch(), claimedEpoch));
        }
        return advance(known);
    }

    private ShareGroupHeartbeatResponseData admit() {
        int size = group.members().size();
        if (group.offsets().isRunning()) {
            return refusal(Errors.COORDINATOR_LOAD_IN_PROGRESS, "The group's offsets are being changed.");
        } else if (size >= group.context().config().overrides().broker().get(Settings.GROUP_SHARE_MAX_SIZE)) {
            return refusal(
                    Errors.GROUP_MAX_SIZE_REACHED,
                    "The group has " + size + " members, and group.share.max.size allows no more.");
        }
        return advance(null);
    }

    private ShareGroupHeartbeatResponseData advance(@Nullable ShareMember known) {
        ShareMember.Profile profile = heartbeat.applyTo(known);
        boolean grows = known == null
                || profile.topics().size() > known.profile().topics().size();
        String limitMessage = grows ? group.context().limits().bytes().refusalOfGrowth() : null;
        if (limitMessage != null) {
            return refusal(Errors.POLICY_VIOLATION, limitMessage);
        }
        ShareMember member = group.heartbeat(heartbeat.request().memberId(), profile, now);
        // A client sends its subscription again after an error, and claims its previous epoch if it missed a response.
        boolean knowsAssignment = known != null
                && heartbeat.request().subscribedTopicNames() == null
                && heartbeat.request().memberEpoch() == known.epoch()
                && member.assigned().equals(known.assigned());
        return new ShareGroupHeartbeatResponseData()
                .setMemberId(member.id())
                .setMemberEpoch(member.epoch())
                .setHeartbeatIntervalMs(intervalMsFor(member))
                .setAssignment(knowsAssignment ? null : assignmentOf(member));
    }

    private int intervalMsFor(ShareMember member) {
        long intervalMs = group.setting(PerGroupSettings.SHARE_HEARTBEAT_INTERVAL_MS);
        if (group.epoch() > group.targetEpoch()) {
            intervalMs = Math.min(intervalMs, group.msUntilAssignment(now));
        }
        if (group.isPreparingFor(member)) {
            intervalMs = Math.min(
                    intervalMs, group.isStateUnavailable() ? STATE_UNAVAILABLE_INTERVAL_MS : PREPARING_INTERVAL_MS);
        }
        return (int) intervalMs;
    }

    private static Assignment assignmentOf(ShareMember member) {
        var assignment = new Assignment();
        PartitionId.byTopicId(member.assigned())
                .forEach((id, indexes) -> assignment
                        .topicPartitions()
                        .add(new TopicPartitions().setTopicId(id).setPartitions(indexes)));
        return assignment;
    }
}

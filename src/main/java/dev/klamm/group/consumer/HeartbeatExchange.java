package dev.klamm.group.consumer;

import dev.klamm.config.PerGroupSettings;
import dev.klamm.coordinator.Now;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.rebalance.RebalanceCause;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData.Assignment;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData.TopicPartitions;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Handles one ConsumerGroupHeartbeat: checks the member, applies the changes, and builds the response. */
public record HeartbeatExchange(ConsumerGroup group, ConsumerHeartbeat heartbeat, Now now) {
    /** Short, since a partition that another member has released is unread until the new owner's next heartbeat. */
    static final int WAITING_INTERVAL_MS = 250;

    /**
     * Call after {@link ConsumerHeartbeat#check}. An error response also waits for the write in flight, since the state
     * that caused the error is undone if that write fails.
     */
    public void run(Consumer<ConsumerGroupHeartbeatResponseData> reply) {
        ConsumerGroupHeartbeatResponseData response = decide();
        group.save(error -> reply.accept(error == Errors.NONE ? response : ConsumerHeartbeat.refusal(error, null)));
    }

    private ConsumerGroupHeartbeatResponseData decide() {
        if (heartbeat.joins()) {
            return join();
        }
        Errors error = group.members().check(request().memberId(), request().instanceId());
        if (error != Errors.NONE) {
            return ConsumerHeartbeat.refusal(error, error.message());
        }
        ConsumerMember member = group.members().get(request().memberId());
        if (request().memberEpoch() < 0) {
            return leave(member);
        }
        Set<PartitionId> owned = heartbeat.owned();
        if (!member.assignment().admits(request().memberEpoch(), owned)) {
            return ConsumerHeartbeat.refusal(
                    Errors.FENCED_MEMBER_EPOCH,
                    "The member is in epoch %d, not %d. It must give up its partitions and join again."
                            .formatted(member.epoch(), request().memberEpoch()));
        }
        return advance(member, owned);
    }

    private ConsumerGroupHeartbeatResponseData join() {
        ConsumerMember known = group.members().find(request().memberId());
        ConsumerMember instance = group.members().findInstance(request().instanceId());
        if (instance != null && !instance.id().equals(request().memberId())) {
            // A classic static member sends no leave when it stops, so it can be replaced at any time.
            if (known != null || !(instance.epoch() == MemberAssignment.AWAY || instance.isClassic())) {
                return ConsumerHeartbeat.refusal(
                        Errors.UNRELEASED_INSTANCE_ID,
                        "Another member has this group.instance.id. It must leave, or its session must end, first.");
            }
            group.replace(instance, request().memberId(), now);
        } else if (known == null && group.isFull()) {
            return ConsumerHeartbeat.refusal(
                    Errors.GROUP_MAX_SIZE_REACHED,
                    "The group has " + group.members().size()
                            + " members, and group.consumer.max.size allows no more.");
        }
        return advance(group.members().find(request().memberId()), Set.of());
    }

    private ConsumerGroupHeartbeatResponseData leave(ConsumerMember member) {
        int epoch = request().memberEpoch();
        if (epoch == ConsumerHeartbeat.LEAVE) {
            group.remove(member.id(), RebalanceCause.LEFT, now);
        } else {
            group.suspend(member, now);
        }
        return new ConsumerGroupHeartbeatResponseData().setMemberId(member.id()).setMemberEpoch(epoch);
    }

    private ConsumerGroupHeartbeatResponseData advance(
            @Nullable ConsumerMember known, @Nullable Set<PartitionId> owned) {
        group.update(request().memberId(), heartbeat.applyTo(known == null ? null : known.profile()), now);
        group.rematch(request().memberId(), heartbeat.visibility());
        ConsumerMember member = group.reconcile(request().memberId(), request().memberEpoch(), owned, now);
        MemberAssignment before = known == null ? MemberAssignment.NONE : known.assignment();
        MemberAssignment after = member.assignment();
        boolean progressed = !after.equals(before);

        group.renewSession(member, now);
        if (progressed || heartbeat.joins()) {
            group.endDeadline(member.id());
        }
        if (after.phase() == MemberAssignment.Phase.REVOKING) {
            group.startDeadline(member, now);
        }

        boolean partitionsChanged = progressed && !after.assigned().equals(before.assigned());
        return new ConsumerGroupHeartbeatResponseData()
                .setMemberId(member.id())
                .setMemberEpoch(member.epoch())
                .setHeartbeatIntervalMs(heartbeatIntervalMs(after))
                .setAssignment(
                        partitionsChanged
                                        || heartbeat.hasAllFields()
                                        || before.epoch() != request().memberEpoch()
                                ? assignment(after)
                                : null);
    }

    /** A member that waits is told to call again as soon as there can be news for it. */
    private int heartbeatIntervalMs(MemberAssignment current) {
        int intervalMs = group.setting(PerGroupSettings.CONSUMER_HEARTBEAT_INTERVAL_MS);
        if (current.phase() == MemberAssignment.Phase.AWAITING_RELEASE) {
            intervalMs = Math.min(intervalMs, WAITING_INTERVAL_MS);
        }
        long delayMs = group.assignmentDelayMs(now);
        return delayMs > 0 ? (int) Math.min(intervalMs, delayMs) : intervalMs;
    }

    private static Assignment assignment(MemberAssignment current) {
        var assignment = new Assignment();
        PartitionId.byTopicId(current.assigned().keySet())
                .forEach((id, indexes) -> assignment
                        .topicPartitions()
                        .add(new TopicPartitions().setTopicId(id).setPartitions(indexes)));
        return assignment;
    }

    private ConsumerGroupHeartbeatRequestData request() {
        return heartbeat.request();
    }
}

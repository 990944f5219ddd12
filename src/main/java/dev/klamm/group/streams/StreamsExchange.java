package dev.klamm.group.streams;

import dev.klamm.config.Settings;
import dev.klamm.coordinator.Now;
import dev.klamm.group.rebalance.RebalanceCause;
import dev.klamm.group.streams.StreamsHeartbeat.Outcome;
import java.util.List;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Handles one StreamsGroupHeartbeat that has passed {@link StreamsHeartbeat#check}: admits the member and applies its changes. */
record StreamsExchange(StreamsGroup group, StreamsHeartbeat heartbeat, Now now) {
    Outcome decide() {
        StreamsMember member =
                group.members().find(request().memberId(), request().instanceId());
        if (heartbeat.joins()) {
            return join(member == null ? group.members().find(request().memberId()) : member);
        } else if (member == null || !member.id().equals(request().memberId())) {
            Errors error = member == null ? Errors.UNKNOWN_MEMBER_ID : Errors.FENCED_INSTANCE_ID;
            return Outcome.refusal(error, error.message());
        } else if (request().memberEpoch() < 0) {
            return leave(member);
        }
        TaskSet owned = heartbeat.owned();
        if (!member.assignment().admits(request().memberEpoch(), owned)) {
            return Outcome.refusal(
                    Errors.FENCED_MEMBER_EPOCH,
                    "The member is in epoch %d, not %d. It must give up its tasks and join again."
                            .formatted(member.epoch(), request().memberEpoch()));
        } else if (owned != null
                && !owned.all().allMatch(task -> member.assignment().holds(task) || mayExist(task))) {
            return Outcome.refusal(
                    Errors.INVALID_REQUEST, "The member reports a task that the topology does not have.");
        }
        group.update(member, heartbeat.applyTo(member.profile()), now);
        return advance(member.assignment(), owned);
    }

    private Outcome join(@Nullable StreamsMember predecessor) {
        String memberId = request().memberId();
        int maxSize = group.context().config().overrides().broker().get(Settings.GROUP_STREAMS_MAX_SIZE);
        if (predecessor == null && group.members().all().size() >= maxSize) {
            return Outcome.refusal(
                    Errors.GROUP_MAX_SIZE_REACHED,
                    "The group has the " + maxSize + " members that group.streams.max.size allows.");
        } else if (predecessor != null
                && !predecessor.id().equals(memberId)
                && (!predecessor.isAway() || group.members().find(memberId) != null)) {
            return Outcome.refusal(
                    Errors.UNRELEASED_INSTANCE_ID,
                    "The member with this group.instance.id must leave, or its session must end, first.");
        }
        String limitMessage =
                predecessor == null ? group.context().limits().bytes().refusalOfGrowth() : null;
        if (limitMessage != null) {
            return Outcome.refusal(Errors.POLICY_VIOLATION, limitMessage);
        }
        Outcome refusal = adopt(StreamsTopology.of(request().topology()));
        if (refusal != null) {
            return refusal;
        }
        group.join(memberId, heartbeat.profile(), predecessor, now);
        return advance(TaskAssignment.NONE, TaskSet.NONE);
    }

    /** Gives an empty group the topology. Returns the refusal if the member cannot join with it. */
    private @Nullable Outcome adopt(StreamsTopology offered) {
        if (offered.epoch() < group.topology().epoch() || offered.equals(group.topology())) {
            return null;
        } else if (!group.members().isEmpty()) {
            return Outcome.refusal(
                    Errors.INVALID_REQUEST,
                    "The group's members have another topology. Stop them all and let their sessions end, and then start this one.");
        }
        group.replaceTopology(offered);
        return null;
    }

    private Outcome leave(StreamsMember member) {
        noteShutdown();
        if (request().memberEpoch() == TaskAssignment.AWAY) {
            group.suspend(member, now);
        } else {
            group.remove(member, RebalanceCause.LEFT, now);
        }
        return new Outcome(
                new StreamsGroupHeartbeatResponseData()
                        .setMemberId(member.id())
                        .setMemberEpoch(request().memberEpoch()),
                List.of());
    }

    private Outcome advance(TaskAssignment before, @Nullable TaskSet owned) {
        StreamsSessions.Session session = group.sessions().of(request().memberId());
        session.renew(now);
        session.noteOffsets(request());
        noteShutdown();
        StreamsGroup.Delay delay = group.updateTargets(now);
        StreamsMember member = group.reconcile(request().memberId(), request().memberEpoch(), owned, now);
        // After a lost response a member reports its tasks again, which shows whether it has missed some.
        TaskSet tasks = member.assignment().assigned();
        boolean hasNews =
                heartbeat.joins() || !tasks.equals(before.assigned()) || (owned != null && !tasks.equals(owned));
        return new StreamsResponse(group, heartbeat, member).build(hasNews, delay, now);
    }

    private void noteShutdown() {
        if (request().shutdownApplication()) {
            group.requestShutdown(request().memberId());
        }
    }

    private boolean mayExist(TaskId task) {
        TopologyLayout layout = group.layout();
        return layout.obstacle() == null
                ? task.partition() >= 0 && task.partition() < layout.tasksOf(task.subtopology())
                : group.topology().find(task.subtopology()) != null;
    }

    private StreamsGroupHeartbeatRequestData request() {
        return heartbeat.request();
    }
}

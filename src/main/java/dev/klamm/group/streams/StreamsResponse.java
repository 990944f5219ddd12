package dev.klamm.group.streams;

import dev.klamm.config.PerGroupSettings;
import dev.klamm.coordinator.Now;
import dev.klamm.group.streams.StreamsHeartbeat.Outcome;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.EndpointToPartitions;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.Status;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.TaskIds;
import org.jspecify.annotations.Nullable;

/** Builds the response to the heartbeat of a member that stays in its group. */
record StreamsResponse(StreamsGroup group, StreamsHeartbeat heartbeat, StreamsMember member) {
    /** Short, since nothing processes a task until its new owner's next heartbeat. */
    private static final int WAITING_INTERVAL_MS = 250;

    /** Kafka's defaults. Clients need them only for warm-up tasks, and to know how often to report offsets. */
    private static final int TASK_OFFSET_INTERVAL_MS = 60_000;

    private static final int ACCEPTABLE_RECOVERY_LAG = 10_000;
    private static final int NO_ENDPOINTS_YET = -1;
    private static final short FIRST_WITH_MISSING_TAGS = 1;

    Outcome build(boolean withTasks, StreamsGroup.@Nullable Delay delay, Now now) {
        var response = new StreamsGroupHeartbeatResponseData()
                .setMemberId(member.id())
                .setMemberEpoch(member.epoch())
                .setHeartbeatIntervalMs(intervalMs(delay))
                .setTaskOffsetIntervalMs(TASK_OFFSET_INTERVAL_MS)
                .setAcceptableRecoveryLag(ACCEPTABLE_RECOVERY_LAG);
        if (withTasks) {
            TaskSet tasks = member.assignment().assigned();
            response.setActiveTasks(listed(tasks.active()))
                    .setStandbyTasks(listed(tasks.standby()))
                    .setWarmupTasks(List.of());
        }
        if (group.isStale(member)) {
            // Its rights were checked for its own topics, so it learns nothing of the group's.
            response.status()
                    .add(GroupStatus.STALE_TOPOLOGY.with(
                            "The member has topology epoch %d and the group has %d, so it gets no tasks."
                                    .formatted(
                                            member.profile().topologyEpoch(),
                                            group.topology().epoch())));
            addShutdown(response.status());
            return new Outcome(response, List.of());
        }
        addStatuses(response.status(), delay);
        addEndpoints(response);
        List<TopicInfo> missing = group.layout().missingInternalTopics();
        return new Outcome(response, !missing.isEmpty() && group.creation().begin(now) ? missing : List.of());
    }

    /** Not shortened for missing source topics, since the client gives up on them after a number of intervals. */
    private int intervalMs(StreamsGroup.@Nullable Delay delay) {
        boolean awaitsTopics = !group.layout().missingInternalTopics().isEmpty()
                && group.creation().failure() == null;
        long waitMs = Long.MAX_VALUE;
        if (awaitsTopics || member.assignment().phase() == TaskAssignment.Phase.AWAITING_RELEASE) {
            waitMs = WAITING_INTERVAL_MS;
        } else if (delay != null && group.layout().obstacle() == null) {
            waitMs = Math.max(delay.ms(), WAITING_INTERVAL_MS);
        }
        return (int) Math.min(waitMs, group.setting(PerGroupSettings.STREAMS_HEARTBEAT_INTERVAL_MS));
    }

    private void addStatuses(List<Status> statuses, StreamsGroup.@Nullable Delay delay) {
        TopologyLayout.Obstacle obstacle = group.layout().obstacle();
        if (obstacle != null) {
            String failure = obstacle.status() == GroupStatus.MISSING_INTERNAL_TOPICS
                    ? group.creation().failure()
                    : null;
            statuses.add(
                    obstacle.status().with(failure == null ? obstacle.detail() : obstacle.detail() + " " + failure));
        }
        // The client takes a delayed group for one that is not ready, so a member that has work is not told.
        if (delay != null && member.assignment().assigned().size() == 0) {
            statuses.add(GroupStatus.ASSIGNMENT_DELAYED.with(delay.reason()));
        }
        addShutdown(statuses);
        List<String> missingTags = group.setting(PerGroupSettings.STREAMS_RACK_AWARE_ASSIGNMENT_TAGS).stream()
                .filter(key -> member.profile().tag(key) == null)
                .toList();
        if (!missingTags.isEmpty() && heartbeat.version() >= FIRST_WITH_MISSING_TAGS) {
            statuses.add(GroupStatus.MISSING_CLIENT_TAGS.with(
                    "Standbys are spread over tags that this member lacks. Set client.tag.<key> for "
                            + GroupStatus.some(missingTags) + "."));
        }
    }

    private void addShutdown(List<Status> statuses) {
        String requester = group.metadata().shutdownBy();
        if (requester != null) {
            statuses.add(GroupStatus.SHUTDOWN_APPLICATION.with(
                    "Member " + requester + " failed, and asked for the whole application to shut down."));
        }
    }

    private void addEndpoints(StreamsGroupHeartbeatResponseData response) {
        int epoch = group.endpoints().epoch();
        int claimed = heartbeat.request().endpointInformationEpoch();
        if (group.metadata().epoch() > group.targetEpoch()) {
            // The tasks of a member that has left are in no target yet.
            response.setEndpointInformationEpoch(heartbeat.joins() ? NO_ENDPOINTS_YET : claimed);
            return;
        }
        boolean isBehind = claimed != epoch;
        response.setEndpointInformationEpoch(epoch);
        if (isBehind || heartbeat.joins()) {
            List<EndpointToPartitions> endpoints =
                    group.endpoints().list(group.members().all(), group.layout());
            response.setPartitionsByUserEndpoint(isBehind || !endpoints.isEmpty() ? endpoints : null);
        }
    }

    private static List<TaskIds> listed(Set<TaskId> tasks) {
        return TaskId.grouped(
                tasks, (id, partitions) -> new TaskIds().setSubtopologyId(id).setPartitions(partitions));
    }
}

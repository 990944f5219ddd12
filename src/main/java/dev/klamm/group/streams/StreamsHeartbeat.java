package dev.klamm.group.streams;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.klamm.group.store.HeartbeatNames;
import dev.klamm.group.streams.StreamsProfile.ClientTag;
import dev.klamm.group.streams.StreamsProfile.UserEndpoint;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One StreamsGroupHeartbeat and its sender. A field that is null, or -1, has not changed since the last one. */
public record StreamsHeartbeat(
        StreamsGroupHeartbeatRequestData request, short version, String clientId, String clientHost) {
    private static final int JOIN = 0;
    private static final int UNCHANGED = -1;
    private static final int MAX_TAGS = 32;
    private static final int MAX_TEXT_CHARS = 1000;

    /** {@code topicsToCreate} are for the caller to create with its own rights, and to report on. */
    public record Outcome(StreamsGroupHeartbeatResponseData response, List<TopicInfo> topicsToCreate) {
        public static Outcome refusal(Errors error, @Nullable String message) {
            return new Outcome(
                    new StreamsGroupHeartbeatResponseData()
                            .setErrorCode(error.code())
                            .setErrorMessage(message),
                    List.of());
        }
    }

    public boolean joins() {
        return request.memberEpoch() == JOIN;
    }

    /** The refusal if the request is invalid whatever the group's state, or else null. */
    public @Nullable Outcome check() {
        String fault = faultOfRequest();
        if (fault != null) {
            return Outcome.refusal(Errors.INVALID_REQUEST, fault);
        }
        fault = joins() ? TopologyCheck.faultOf(request.topology()) : null;
        return fault == null ? null : Outcome.refusal(Errors.STREAMS_INVALID_TOPOLOGY, fault);
    }

    /** Null if the member reports nothing. */
    @Nullable
    TaskSet owned() {
        return request.activeTasks() == null
                ? null
                : new TaskSet(idsIn(request.activeTasks()), idsIn(request.standbyTasks()));
    }

    /** The profile of a member that joins. One that names no process is a process of its own. */
    StreamsProfile profile() {
        return applyTo(new StreamsProfile(
                request.instanceId(),
                null,
                clientId,
                clientHost,
                UNCHANGED,
                request.topology().epoch(),
                requireNonNullElse(request.processId(), request.memberId()),
                null,
                List.of()));
    }

    /** A member stays in its process, since its tasks were given to it for that one. */
    StreamsProfile applyTo(StreamsProfile known) {
        var endpoint = request.userEndpoint();
        return new StreamsProfile(
                known.instanceId(),
                request.rackId() == null ? known.rackId() : request.rackId(),
                clientId,
                clientHost,
                request.rebalanceTimeoutMs() == UNCHANGED ? known.rebalanceTimeoutMs() : request.rebalanceTimeoutMs(),
                known.topologyEpoch(),
                known.processId(),
                endpoint == null ? known.endpoint() : new UserEndpoint(endpoint.host(), (short) endpoint.port()),
                request.clientTags() == null
                        ? known.tags()
                        : request.clientTags().stream()
                                .map(tag -> new ClientTag(tag.key(), tag.value()))
                                .sorted(comparing(ClientTag::key))
                                .toList());
    }

    private @Nullable String faultOfRequest() {
        int epoch = request.memberEpoch();
        Topology topology = request.topology();
        List<List<TaskIds>> reports = Stream.of(request.activeTasks(), request.standbyTasks(), request.warmupTasks())
                .filter(Objects::nonNull)
                .toList();
        if (epoch < TaskAssignment.AWAY || (epoch == TaskAssignment.AWAY && request.instanceId() == null)) {
            return "The member epoch must be -1 or more, or -2 for a static member that gives its instance id.";
        } else if (joins() != (topology != null)) {
            return "A member must give its topology when it joins, and only then.";
        } else if (!reports.isEmpty() && reports.size() != 3) {
            return "A member must report its active, standby and warm-up tasks together.";
        } else if (joins()
                && (request.rebalanceTimeoutMs() == UNCHANGED
                        || reports.isEmpty()
                        || !reports.stream().allMatch(List::isEmpty))) {
            return "A member that joins must give its rebalance timeout and empty lists of tasks.";
        } else if (joins()
                && topology.subtopologies().stream()
                        .anyMatch(each -> !each.sourceTopicRegex().isEmpty())) {
            return "A Streams group cannot subscribe to a pattern. Name the topics, or use group.protocol=classic.";
        } else if (reports.stream()
                        .flatMap(List::stream)
                        .mapToLong(tasks -> tasks.partitions().size())
                        .sum()
                > TopologyLayout.MAX_INPUT_PARTITIONS) {
            return "The member reports more tasks than a group can have.";
        } else if (!isWithinLimits()) {
            return "A member can have %d tags. Each of them, and each id, can have %d characters."
                    .formatted(MAX_TAGS, MAX_TEXT_CHARS);
        }
        return new HeartbeatNames(
                        request.groupId(), request.memberId(), request.instanceId(), request.rackId(), clientId, null)
                .fault();
    }

    private boolean isWithinLimits() {
        var tags = request.clientTags();
        String host =
                request.userEndpoint() == null ? null : request.userEndpoint().host();
        return Stream.of(request.memberId(), request.instanceId(), request.rackId(), request.processId(), host)
                        .allMatch(StreamsHeartbeat::fits)
                && (tags == null
                        || (tags.size() <= MAX_TAGS
                                && tags.stream().allMatch(tag -> fits(tag.key()) && fits(tag.value()))));
    }

    private static boolean fits(@Nullable String text) {
        return text == null || text.length() <= MAX_TEXT_CHARS;
    }

    private static Set<TaskId> idsIn(List<TaskIds> reported) {
        return reported.stream()
                .flatMap(tasks -> TaskId.allOf(tasks.subtopologyId(), tasks.partitions()))
                .collect(toSet());
    }
}

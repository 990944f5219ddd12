package dev.klamm.group.consumer;

import dev.klamm.group.assignor.Assignor;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.store.HeartbeatNames;
import dev.klamm.protocol.ClientPattern;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.InvalidRegularExpression;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One ConsumerGroupHeartbeat and its sender. A field that is null, or -1, has not changed since the last one. */
public record ConsumerHeartbeat(
        ConsumerGroupHeartbeatRequestData request, String clientId, String clientHost, TopicVisibility visibility) {
    static final int JOIN = 0;
    static final int LEAVE = -1;
    private static final int UNCHANGED = -1;

    public static ConsumerGroupHeartbeatResponseData refusal(Errors error, @Nullable String message) {
        return new ConsumerGroupHeartbeatResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(message);
    }

    public boolean joins() {
        return request.memberEpoch() == JOIN;
    }

    /** The error response if the request is invalid whatever the group's state, or else null. */
    public @Nullable ConsumerGroupHeartbeatResponseData check(ConsumerGroupConfig config) {
        String fault = validationError();
        if (fault != null) {
            return refusal(Errors.INVALID_REQUEST, fault);
        }
        if (request.serverAssignor() != null) {
            List<String> offered =
                    config.assignors().stream().map(Assignor::name).toList();
            if (!offered.contains(request.serverAssignor())) {
                return refusal(
                        Errors.UNSUPPORTED_ASSIGNOR,
                        "Set group.remote.assignor to one of " + String.join(", ", offered) + ", or leave it unset.");
            }
        }
        try {
            if (request.subscribedTopicRegex() != null) {
                ClientPattern.compile(request.subscribedTopicRegex());
            }
            return null;
        } catch (InvalidRegularExpression e) {
            return refusal(Errors.INVALID_REGULAR_EXPRESSION, e.getMessage());
        }
    }

    /** Whether all fields are set, as on a join and after an error. The response must then have the assignment. */
    boolean hasAllFields() {
        return request.rebalanceTimeoutMs() != UNCHANGED
                && (request.subscribedTopicNames() != null || request.subscribedTopicRegex() != null)
                && request.topicPartitions() != null;
    }

    @Nullable
    Set<PartitionId> owned() {
        if (request.topicPartitions() == null) {
            return null;
        }
        return request.topicPartitions().stream()
                .flatMap(topic -> topic.partitions().stream().map(index -> new PartitionId(topic.topicId(), index)))
                .collect(Collectors.toSet());
    }

    /** A join carries the whole profile. Any other heartbeat carries only what differs from {@code known}. */
    MemberProfile applyTo(@Nullable MemberProfile known) {
        MemberProfile base = known == null || joins()
                ? new MemberProfile(request.instanceId(), null, "", "", List.of(), "", UNCHANGED, null, null)
                : known;
        List<String> topics = request.subscribedTopicNames();
        return new MemberProfile(
                base.instanceId(),
                sentOrKnown(request.rackId(), base.rackId()),
                clientId,
                clientHost,
                topics == null
                        ? base.topics()
                        : topics.stream().distinct().sorted().toList(),
                sentOrKnown(request.subscribedTopicRegex(), base.regex()),
                request.rebalanceTimeoutMs() == UNCHANGED ? base.rebalanceTimeoutMs() : request.rebalanceTimeoutMs(),
                sentOrKnown(request.serverAssignor(), base.assignor()),
                null);
    }

    private @Nullable String validationError() {
        if (request.memberEpoch() < MemberAssignment.AWAY) {
            return "The member epoch must be -2 or more.";
        } else if (request.memberEpoch() == MemberAssignment.AWAY && request.instanceId() == null) {
            return "Only a static member can leave for a while, and it must give its instance id.";
        } else if (joins() && !(hasAllFields() && request.topicPartitions().isEmpty())) {
            return "A member that joins must give its rebalance timeout, its subscription and an empty list of partitions.";
        }
        return new HeartbeatNames(
                        request.groupId(),
                        request.memberId(),
                        request.instanceId(),
                        request.rackId(),
                        clientId,
                        request.subscribedTopicNames())
                .fault();
    }

    private static @Nullable String sentOrKnown(@Nullable String sent, @Nullable String known) {
        return sent == null ? known : sent;
    }
}

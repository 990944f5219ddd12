package dev.klamm.group.share;

import dev.klamm.group.store.HeartbeatNames;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One ShareGroupHeartbeat and its sender. A field that is null has not changed since the last one. */
public record ShareHeartbeat(ShareGroupHeartbeatRequestData request, String clientId, String clientHost) {
    private static final int JOIN = 0;
    private static final int LEAVE = -1;

    public static ShareGroupHeartbeatResponseData refusal(Errors error, String message) {
        return new ShareGroupHeartbeatResponseData().setErrorCode(error.code()).setErrorMessage(message);
    }

    public boolean joins() {
        return request.memberEpoch() == JOIN;
    }

    /** Why the request is invalid whatever the group's state, or else null. */
    public @Nullable String validationError() {
        List<String> topics = Objects.requireNonNullElse(request.subscribedTopicNames(), List.of());
        if (request.memberEpoch() < LEAVE) {
            return "The member epoch must be -1 or more.";
        } else if (joins() && topics.isEmpty()) {
            return "A member that joins must subscribe to a topic.";
        }
        return new HeartbeatNames(request.groupId(), request.memberId(), null, request.rackId(), clientId, topics)
                .fault();
    }

    boolean leaves() {
        return request.memberEpoch() == LEAVE;
    }

    /** Its topics are sorted. */
    ShareMember.Profile applyTo(@Nullable ShareMember known) {
        var base = known == null ? new ShareMember.Profile(null, "", "", List.of()) : known.profile();
        List<String> topics = request.subscribedTopicNames();
        return new ShareMember.Profile(
                request.rackId() == null ? base.rackId() : request.rackId(),
                clientId,
                clientHost,
                topics == null
                        ? base.topics()
                        : topics.stream().distinct().sorted().toList());
    }
}

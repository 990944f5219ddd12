package dev.klamm.group.common;

import java.util.List;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.jspecify.annotations.Nullable;

/**
 * A JoinGroup request of any version.
 *
 * @param protocols in order of preference
 * @param takesIdFirst whether the client understands MEMBER_ID_REQUIRED, and rejoins with the id that it is given
 * @param canSkipAssignment whether the client understands SkipAssignment, and so can lead without reassigning
 */
public record JoinRequest(
        String groupId,
        String memberId,
        @Nullable String instanceId,
        String clientId,
        String clientHost,
        int sessionTimeoutMs,
        int rebalanceTimeoutMs,
        String protocolType,
        List<JoinGroupRequestProtocol> protocols,
        boolean takesIdFirst,
        boolean canSkipAssignment) {}

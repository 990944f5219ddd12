package dev.klamm.group.common;

import java.util.List;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.jspecify.annotations.Nullable;

/**
 * A JoinGroup request, freed of its version.
 *
 * @param protocols in order of preference
 * @param takesIdFirst whether the client can be sent back to join again under the id that it is given
 * @param canSkipAssignment whether the client can lead a group without assigning anew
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

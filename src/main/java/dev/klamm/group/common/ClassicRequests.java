package dev.klamm.group.common;

import dev.klamm.coordinator.Now;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/** JoinGroup, SyncGroup, Heartbeat and LeaveGroup. Classic groups serve them, and so do KIP-848 groups. */
public interface ClassicRequests {
    void join(JoinRequest request, Now now, Consumer<JoinGroupResponseData> reply);

    void sync(SyncGroupRequestData request, Now now, Consumer<SyncGroupResponseData> reply);

    Errors heartbeat(RequestingMember caller, Now now);

    /** Replies with an error code for each member, in order. */
    void leave(List<MemberIdentity> members, Now now, Consumer<GroupResult<List<Errors>>> reply);
}

package dev.klamm.group.classic;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupRecords.MemberValue;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.rebalance.MemberName;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.jspecify.annotations.Nullable;

/** One member of a classic group. A restarted static member is a new object, which inherits the assignment. */
public final class ClassicMember {
    public static final byte[] NO_BYTES = {};

    private final String id;
    private final @Nullable String instanceId;
    private final String clientId;
    private final String clientHost;
    private final CoordinatorTimers.ShardTimer sessionTimer;
    private int sessionTimeoutMs;
    private int rebalanceTimeoutMs;
    private List<JoinGroupRequestProtocol> protocols;
    private byte[] assignment = NO_BYTES;

    /** {@code newSessionTimer} creates the timer for a member's session timeout. */
    ClassicMember(
            String id, JoinRequest request, Function<ClassicMember, CoordinatorTimers.ShardTimer> newSessionTimer) {
        this.id = id;
        instanceId = request.instanceId();
        clientId = request.clientId();
        clientHost = request.clientHost();
        sessionTimeoutMs = request.sessionTimeoutMs();
        rebalanceTimeoutMs = request.rebalanceTimeoutMs();
        protocols = request.protocols();
        sessionTimer = newSessionTimer.apply(this);
    }

    /** Only the group's chosen protocol is stored. The member names the others again when it next joins. */
    ClassicMember(
            MemberValue stored,
            String protocol,
            Function<ClassicMember, CoordinatorTimers.ShardTimer> newSessionTimer) {
        id = stored.id();
        instanceId = stored.instanceId();
        clientId = stored.clientId();
        clientHost = stored.clientHost();
        sessionTimeoutMs = stored.sessionTimeoutMs();
        rebalanceTimeoutMs = stored.rebalanceTimeoutMs() < 0 ? sessionTimeoutMs : stored.rebalanceTimeoutMs();
        protocols = List.of(new JoinGroupRequestProtocol().setName(protocol).setMetadata(stored.metadata()));
        assignment = stored.assignment();
        sessionTimer = newSessionTimer.apply(this);
    }

    public String id() {
        return id;
    }

    @Nullable
    String instanceId() {
        return instanceId;
    }

    MemberName name() {
        return MemberName.of(clientId, clientHost, instanceId);
    }

    int rebalanceTimeoutMs() {
        return rebalanceTimeoutMs;
    }

    public List<JoinGroupRequestProtocol> protocols() {
        return protocols;
    }

    public byte[] assignment() {
        return assignment;
    }

    void assign(byte[] newAssignment) {
        assignment = newAssignment;
    }

    void update(JoinRequest request) {
        sessionTimeoutMs = request.sessionTimeoutMs();
        rebalanceTimeoutMs = request.rebalanceTimeoutMs();
        protocols = request.protocols();
    }

    boolean supports(String protocol) {
        return protocols.stream().anyMatch(offered -> offered.name().equals(protocol));
    }

    /** Empty for a protocol that the member does not offer. */
    byte[] metadata(@Nullable String protocol) {
        return protocols.stream()
                .filter(offered -> offered.name().equals(protocol))
                .map(JoinGroupRequestProtocol::metadata)
                .findFirst()
                .orElse(NO_BYTES);
    }

    void renewSession(Now now) {
        sessionTimer.set(now, sessionTimeoutMs);
    }

    void endSession() {
        sessionTimer.cancel();
    }

    public MemberValue toStored(@Nullable String protocol, byte[] storedAssignment) {
        return new MemberValue(
                id,
                instanceId,
                clientId,
                clientHost,
                rebalanceTimeoutMs,
                sessionTimeoutMs,
                metadata(protocol),
                storedAssignment);
    }

    /** Metadata and assignment are empty if {@code protocol} is null. */
    GroupDescription.MemberDescription describe(@Nullable String protocol) {
        return new GroupDescription.MemberDescription(
                id, instanceId, clientId, clientHost, metadata(protocol), protocol == null ? NO_BYTES : assignment);
    }
}

package dev.klamm.group.common;

import dev.klamm.coordinator.CoordinatorRecord;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** The members of a group, under any protocol. */
public interface GroupMembership {
    GroupDescription describe();

    GroupType type();

    GroupState state();

    String protocolType();

    /** Whether there is no member, not even a pending one. */
    boolean isEmpty();

    /** Whether a write is in flight whose failure would undo a change. If so, do not delete or convert the group. */
    boolean isSaving();

    /** The tombstones for the membership's records. */
    List<CoordinatorRecord> tombstones();

    /** Takes this object out of use: held requests get the error, and all timers are cancelled. */
    void retire(Errors error);
}

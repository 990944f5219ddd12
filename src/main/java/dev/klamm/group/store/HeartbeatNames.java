package dev.klamm.group.store;

import dev.klamm.coordinator.CoordinatorRecord;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ids and the topics' names in a heartbeat, which go into its group's records. Null stands for a field that is absent. */
public record HeartbeatNames(
        String groupId,
        String memberId,
        @Nullable String instanceId,
        @Nullable String rackId,
        String clientId,
        @Nullable List<String> topics) {

    /** The message for INVALID_REQUEST, or null. */
    public @Nullable String fault() {
        if (Stream.of(groupId, memberId, instanceId, rackId).anyMatch(id -> id != null && id.isBlank())) {
            return "The ids of the group, the member, the instance and the rack must not be empty.";
        }
        boolean fit = Stream.of(memberId, instanceId, rackId, clientId)
                        .allMatch(id -> id == null || CoordinatorRecord.fits(id))
                && (topics == null || topics.stream().allMatch(CoordinatorRecord::fits));
        return fit ? null : "An id or a topic's name is too long to store.";
    }
}

package dev.klamm.group.consumer;

import dev.klamm.group.assignor.PartitionId;
import java.util.Set;

/** One member: its subscription, its current assignment and its target. The collections must not be modified. */
public record ConsumerMember(String id, MemberProfile profile, MemberAssignment assignment, Set<PartitionId> target) {
    public boolean isClassic() {
        return profile.classic() != null;
    }

    public int epoch() {
        return assignment.epoch();
    }

    ConsumerMember with(MemberAssignment next) {
        return new ConsumerMember(id, profile, next, target);
    }
}

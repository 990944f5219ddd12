package dev.klamm.group.consumer;

import dev.klamm.group.assignor.PartitionId;
import java.util.Set;

/** One member: what it wants, what it has, and what it should come to have. Nobody changes its collections. */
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

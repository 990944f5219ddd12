package dev.klamm.group.common;

import dev.klamm.coordinator.Now;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** The members of a group that commits offsets, which is any but a share group. */
public interface CommittingMembership extends GroupMembership {
    Errors admitCommit(RequestingMember caller, Set<TopicPartition> partitions, Now now);

    /** Whether the caller is a member that may commit these partitions. It does not renew the session. */
    Errors checkMember(RequestingMember caller, Set<TopicPartition> partitions);

    Errors admitFetch(RequestingMember caller);

    /** The topics whose offsets members may need. */
    Predicate<String> topicsInUse();

    /** When the last member left, by the wall clock. Negative if there are members, or never were. */
    long emptySinceMs();
}

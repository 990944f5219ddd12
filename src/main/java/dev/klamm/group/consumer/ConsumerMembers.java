package dev.klamm.group.consumer;

import static java.util.Objects.requireNonNull;

import dev.klamm.group.assignor.PartitionId;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A group's members, and the owner of each partition. Only {@link ConsumerGroup} changes it. */
public final class ConsumerMembers {
    private final Map<String, ConsumerMember> byId = new HashMap<>();
    private final Map<String, ConsumerMember> byInstanceId = new HashMap<>();
    private final Map<PartitionId, String> ownerByPartition = new HashMap<>();

    public Collection<ConsumerMember> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    public int size() {
        return byId.size();
    }

    public @Nullable ConsumerMember find(String memberId) {
        return byId.get(memberId);
    }

    public @Nullable ConsumerMember findInstance(@Nullable String instanceId) {
        return instanceId == null ? null : byInstanceId.get(instanceId);
    }

    /** The member, after {@link #check} has passed. */
    public ConsumerMember get(String memberId) {
        return requireNonNull(byId.get(memberId));
    }

    public Errors check(String memberId, @Nullable String instanceId) {
        ConsumerMember member = instanceId == null ? find(memberId) : findInstance(instanceId);
        if (member == null) {
            return Errors.UNKNOWN_MEMBER_ID;
        }
        return member.id().equals(memberId) ? Errors.NONE : Errors.FENCED_INSTANCE_ID;
    }

    /** Whether no other member may still be reading the partition. */
    boolean isFreeFor(String memberId, PartitionId partition) {
        return ownerByPartition.getOrDefault(partition, memberId).equals(memberId);
    }

    Map<String, ConsumerMember> snapshot() {
        return new HashMap<>(byId);
    }

    void put(ConsumerMember member) {
        remove(member.id());
        byId.put(member.id(), member);
        String instanceId = member.profile().instanceId();
        if (instanceId != null) {
            byInstanceId.put(instanceId, member);
        }
        member.assignment().all().forEach(partition -> ownerByPartition.put(partition, member.id()));
    }

    void remove(String memberId) {
        ConsumerMember member = byId.remove(memberId);
        if (member != null) {
            byInstanceId.remove(member.profile().instanceId());
            member.assignment().all().forEach(partition -> ownerByPartition.remove(partition, memberId));
        }
    }

    void clear() {
        byId.clear();
        byInstanceId.clear();
        ownerByPartition.clear();
    }
}

package dev.klamm.group;

import static java.util.Objects.requireNonNull;

import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.classic.ClassicGroup;
import dev.klamm.group.classic.ClassicMember;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.ConsumerProtocol.Assignment;
import dev.klamm.group.common.ConsumerProtocol.Subscription;
import dev.klamm.group.common.GroupRecords.GroupValue;
import dev.klamm.group.common.GroupRecords.MemberValue;
import dev.klamm.group.consumer.ConsumerMember;
import dev.klamm.group.consumer.ConsumerState;
import dev.klamm.group.consumer.MemberAssignment;
import dev.klamm.group.consumer.MemberProfile;
import dev.klamm.group.consumer.MemberProfile.Classic;
import dev.klamm.group.consumer.MemberProfile.Protocol;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Converts a group to the other protocol. Every member keeps its id, its generation and its partitions. */
final class GroupConversion {
    private GroupConversion() {}

    /** Empty unless all members are consumers whose assignments carry no user data. */
    static Optional<ConsumerState> toConsumer(ClassicGroup group, AssignableTopics topics) {
        Map<String, ConsumerMember> members = new HashMap<>();
        Map<String, Set<PartitionId>> reported = new HashMap<>();
        for (ClassicMember member : group.members().all()) {
            List<Protocol> protocols = member.protocols().stream()
                    .map(offered -> new Protocol(offered.name(), offered.metadata()))
                    .toList();
            Optional<Subscription> subscription = ClassicMemberAdapter.subscriptionIn(protocols);
            Optional<Assignment> assignment = ConsumerProtocol.assignmentIn(member.assignment())
                    .filter(found -> found.userData() == null || found.userData().length == 0);
            if (!group.protocolType().equals(ConsumerProtocol.TYPE) || subscription.isEmpty() || assignment.isEmpty()) {
                return Optional.empty();
            }
            MemberValue stored = member.toStored(null, ClassicMember.NO_BYTES);
            MemberProfile profile = ClassicMemberAdapter.profileOf(
                    stored.instanceId(),
                    stored.clientId(),
                    stored.clientHost(),
                    stored.rebalanceTimeoutMs(),
                    new Classic(true, stored.sessionTimeoutMs(), protocols),
                    subscription.get());
            Set<PartitionId> held =
                    topics.idsOf(ConsumerProtocol.partitionsIn(assignment.get().topics()));
            members.put(
                    member.id(),
                    new ConsumerMember(member.id(), profile, MemberAssignment.of(group.generation(), held), held));
            reported.put(
                    member.id(),
                    topics.idsOf(
                            ConsumerProtocol.partitionsIn(subscription.get().owned())));
        }
        addUnreleased(members, reported);
        return Optional.of(
                new ConsumerState(group.generation(), 0, group.emptySinceMs(), group.generation(), members, Map.of()));
    }

    /** Empty unless all members are classic, and in one epoch that can become their generation. */
    static Optional<GroupValue> toClassic(ConsumerMembership membership) {
        Collection<ConsumerMember> members = membership.group().members().all();
        if (members.isEmpty()) {
            return Optional.of(new GroupValue(
                    ConsumerProtocol.TYPE,
                    membership.group().epoch(),
                    null,
                    null,
                    membership.emptySinceMs(),
                    List.of()));
        }
        ConsumerMember first = members.iterator().next();
        if (!members.stream().allMatch(member -> member.isClassic() && member.epoch() == first.epoch())) {
            return Optional.empty();
        }
        return membership
                .classicMembers()
                .commonProtocol(classicOf(first).protocols())
                .map(protocol -> new GroupValue(
                        ConsumerProtocol.TYPE,
                        first.epoch(),
                        protocol,
                        first.id(),
                        -1,
                        members.stream()
                                .map(member -> toStored(
                                        member,
                                        protocol,
                                        membership.classicMembers().assignmentOf(member)))
                                .toList()));
    }

    /**
     * A cooperative assignor revokes a partition by assigning it to nobody. Its last owner may not have synced yet, so
     * the partition stays with that member until it rejoins without it.
     */
    private static void addUnreleased(Map<String, ConsumerMember> members, Map<String, Set<PartitionId>> reported) {
        Set<PartitionId> taken = new HashSet<>();
        members.values().forEach(member -> taken.addAll(member.target()));
        members.replaceAll((id, member) -> {
            Set<PartitionId> held = new HashSet<>(member.target());
            for (PartitionId partition : reported.getOrDefault(id, Set.of())) {
                if (taken.add(partition)) {
                    held.add(partition);
                }
            }
            return new ConsumerMember(id, member.profile(), MemberAssignment.of(member.epoch(), held), member.target());
        });
    }

    private static MemberValue toStored(ConsumerMember member, String protocol, byte[] assignment) {
        MemberProfile profile = member.profile();
        byte[] metadata = classicOf(member).protocols().stream()
                .filter(offered -> offered.name().equals(protocol))
                .findFirst()
                .orElseThrow()
                .metadata();
        return new MemberValue(
                member.id(),
                profile.instanceId(),
                profile.clientId(),
                profile.clientHost(),
                profile.rebalanceTimeoutMs(),
                classicOf(member).sessionTimeoutMs(),
                metadata,
                assignment);
    }

    private static Classic classicOf(ConsumerMember member) {
        return requireNonNull(member.profile().classic());
    }
}

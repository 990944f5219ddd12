package dev.klamm.group;

import static java.util.Objects.requireNonNull;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import dev.klamm.group.classic.ClassicJoin;
import dev.klamm.group.classic.SyncPhase;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.ConsumerProtocol.Subscription;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.consumer.ConsumerGroup;
import dev.klamm.group.consumer.ConsumerMember;
import dev.klamm.group.consumer.ConsumerMembers;
import dev.klamm.group.consumer.MemberProfile;
import dev.klamm.group.consumer.MemberProfile.Classic;
import dev.klamm.group.consumer.MemberProfile.Protocol;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Serves the classic members of a KIP-848 group. Each rebalances alone and is never the leader: its JoinGroup reports
 * its partitions and reconciles it one step, its member epoch is its generation, and its SyncGroup fetches the result.
 * Its Heartbeat gets REBALANCE_IN_PROGRESS whenever there is another step.
 */
record ClassicMemberAdapter(ConsumerGroup group, Supplier<UUID> uuids, PendingMemberIds pendingIds) {
    ClassicMemberAdapter(ConsumerGroup group, Supplier<UUID> uuids) {
        this(group, uuids, new PendingMemberIds());
    }

    /** The subscription in the member's first protocol. Empty if it is malformed or too long to store. */
    static Optional<Subscription> subscriptionIn(List<Protocol> protocols) {
        return ConsumerProtocol.subscriptionIn(protocols.get(0).metadata())
                .filter(found -> found.topics().stream().allMatch(CoordinatorRecord::fits)
                        && (found.rackId() == null || CoordinatorRecord.fits(found.rackId())));
    }

    static MemberProfile profileOf(
            @Nullable String instanceId,
            String clientId,
            String clientHost,
            int rebalanceTimeoutMs,
            Classic classic,
            Subscription subscription) {
        List<String> topics = subscription.topics().stream().distinct().sorted().toList();
        return new MemberProfile(
                instanceId, subscription.rackId(), clientId, clientHost, topics, "", rebalanceTimeoutMs, null, classic);
    }

    JoinGroupResponseData join(JoinRequest request, Now now) {
        List<Protocol> protocols = request.protocols().stream()
                .map(offered -> new Protocol(offered.name(), offered.metadata()))
                .toList();
        Subscription subscription = request.protocolType().equals(ConsumerProtocol.TYPE)
                        && commonProtocol(protocols).isPresent()
                ? subscriptionIn(protocols).orElse(null)
                : null;
        Errors error = subscription == null ? Errors.INCONSISTENT_GROUP_PROTOCOL : admit(request, now);
        if (subscription == null || error != Errors.NONE) {
            return ClassicJoin.refusal(request.memberId(), error);
        }
        String memberId = request.memberId().isEmpty() ? ClassicJoin.newMemberId(request, uuids) : request.memberId();
        if (request.memberId().isEmpty()) {
            ConsumerMember predecessor = members().findInstance(request.instanceId());
            if (predecessor != null) {
                group.replace(predecessor, memberId, now);
            } else if (request.instanceId() == null && request.takesIdFirst()) {
                pendingIds.add(memberId, request.sessionTimeoutMs(), now);
                return ClassicJoin.refusal(memberId, Errors.MEMBER_ID_REQUIRED);
            }
        }
        var classic = new Classic(true, request.sessionTimeoutMs(), protocols);
        group.update(
                memberId,
                profileOf(
                        request.instanceId(),
                        request.clientId(),
                        request.clientHost(),
                        request.rebalanceTimeoutMs(),
                        classic,
                        subscription),
                now);
        ConsumerMember member = group.reconcile(
                memberId,
                members().get(memberId).epoch(),
                group.context().topics().get().idsOf(ConsumerProtocol.partitionsIn(subscription.owned())),
                now);
        group.renewSession(member, now);
        group.endDeadline(memberId);
        group.startDeadline(member, now);
        return new JoinGroupResponseData()
                .setMemberId(memberId)
                .setGenerationId(member.epoch())
                .setProtocolType(ConsumerProtocol.TYPE)
                .setProtocolName(protocols.get(0).name());
    }

    SyncGroupResponseData sync(SyncGroupRequestData request, Now now) {
        Errors error =
                check(new RequestingMember(request.memberId(), request.groupInstanceId(), request.generationId()));
        if (error != Errors.NONE) {
            return SyncPhase.refusal(error);
        }
        ConsumerMember member = members().get(request.memberId());
        String protocol =
                requireNonNull(member.profile().classic()).protocols().get(0).name();
        if (SyncPhase.contradicts(request, ConsumerProtocol.TYPE, protocol)) {
            return SyncPhase.refusal(Errors.INCONSISTENT_GROUP_PROTOCOL);
        }
        group.renewSession(member, now);
        group.endDeadline(member.id());
        return new SyncGroupResponseData()
                .setProtocolType(ConsumerProtocol.TYPE)
                .setProtocolName(protocol)
                .setAssignment(assignmentOf(member));
    }

    Errors heartbeat(RequestingMember caller, Now now) {
        Errors error = check(caller);
        if (error != Errors.NONE) {
            return error;
        }
        ConsumerMember member = members().get(caller.memberId());
        group.renewSession(member, now);
        if (!group.hasStepFor(member.id(), now)) {
            return Errors.NONE;
        }
        group.startDeadline(member, now);
        return Errors.REBALANCE_IN_PROGRESS;
    }

    byte[] assignmentOf(ConsumerMember member) {
        Map<String, List<Integer>> byName = new HashMap<>();
        group.context()
                .topics()
                .get()
                .byTopic(member.assignment().assigned().keySet())
                .forEach((topic, indexes) -> byName.put(topic.name(), indexes));
        return ConsumerProtocol.assignment(byName);
    }

    /** The first candidate that all classic members support. They need one, as the group may be downgraded. */
    Optional<String> commonProtocol(List<Protocol> candidates) {
        return candidates.stream()
                .map(Protocol::name)
                .filter(name -> members().all().stream()
                        .map(member -> member.profile().classic())
                        .allMatch(classic -> classic == null || classic.supports(name)))
                .findFirst();
    }

    /**
     * A member that was removed must get UNKNOWN_MEMBER_ID. Only that tells a cooperative one that the partitions which
     * it still reads have gone to others.
     */
    private Errors admit(JoinRequest request, Now now) {
        String memberId = request.memberId();
        boolean isNew = memberId.isEmpty()
                ? members().findInstance(request.instanceId()) == null
                : request.instanceId() == null && CoordinatorRecord.fits(memberId) && pendingIds.take(memberId, now);
        if (isNew) {
            return group.isFull() ? Errors.GROUP_MAX_SIZE_REACHED : Errors.NONE;
        }
        return memberId.isEmpty() ? Errors.NONE : checkClassic(memberId, request.instanceId());
    }

    private Errors checkClassic(String memberId, @Nullable String instanceId) {
        Errors error = members().check(memberId, instanceId);
        return error == Errors.NONE && !members().get(memberId).isClassic() ? Errors.UNKNOWN_MEMBER_ID : error;
    }

    private Errors check(RequestingMember caller) {
        Errors error = checkClassic(caller.memberId(), caller.instanceId());
        if (error != Errors.NONE) {
            return error;
        }
        return members().get(caller.memberId()).epoch() == caller.generation()
                ? Errors.NONE
                : Errors.ILLEGAL_GENERATION;
    }

    private ConsumerMembers members() {
        return group.members();
    }
}

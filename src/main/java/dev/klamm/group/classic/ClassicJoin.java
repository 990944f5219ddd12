package dev.klamm.group.classic;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.GroupConfig;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.rebalance.RebalanceCause;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Handles one JoinGroup for a classic group: whether it is admitted, under which id, and whether to rebalance. */
public record ClassicJoin(
        ClassicGroup group,
        JoinPhase joinPhase,
        GroupContext context,
        JoinRequest request,
        Now now,
        Consumer<JoinGroupResponseData> reply) {
    /** A member id starts with the instance or client id. A longer one is left out, so that the id can be stored. */
    private static final int MAX_ID_PREFIX_LENGTH = 1000;

    /** The checks that do not depend on the group's state. */
    public static Errors check(JoinRequest request, GroupConfig config) {
        int timeoutMs = request.sessionTimeoutMs();
        if (timeoutMs < config.minSessionTimeoutMs() || timeoutMs > config.maxSessionTimeoutMs()) {
            return Errors.INVALID_SESSION_TIMEOUT;
        }
        boolean storable = Stream.concat(
                        Stream.of(
                                request.clientId(),
                                request.protocolType(),
                                requireNonNullElse(request.instanceId(), "")),
                        request.protocols().stream().map(JoinGroupRequestProtocol::name))
                .allMatch(CoordinatorRecord::fits);
        return storable ? Errors.NONE : Errors.INVALID_REQUEST;
    }

    public static JoinGroupResponseData refusal(String memberId, Errors error) {
        return new JoinGroupResponseData()
                .setErrorCode(error.code())
                .setMemberId(memberId)
                .setProtocolName(null);
    }

    public static String newMemberId(JoinRequest request, Supplier<UUID> uuids) {
        String name = requireNonNullElse(request.instanceId(), request.clientId());
        return (name.length() > MAX_ID_PREFIX_LENGTH ? "member" : name) + "-" + uuids.get();
    }

    void run() {
        if (!hasRoom()) {
            rejectAsFull();
        } else if (!sharesProtocol()) {
            reply.accept(refusal(request.memberId(), Errors.INCONSISTENT_GROUP_PROTOCOL));
        } else if (request.memberId().isEmpty()) {
            joinWithoutId();
        } else if (request.instanceId() == null && joinPhase.removePending(request.memberId())) {
            add(request.memberId());
        } else {
            rejoin();
        }
    }

    /** In the join phase only members that have rejoined count, so a group shrinks to a lowered group.max.size. */
    private boolean hasRoom() {
        int maxSize = context.config().maxSize();
        ClassicMember known = request.memberId().isEmpty()
                ? group.members().findInstance(request.instanceId())
                : group.members().find(request.memberId());
        if (group.state() == GroupState.PREPARING_REBALANCE) {
            return joinPhase.joins().size() < maxSize
                    || (known != null && joinPhase.joins().holds(known));
        }
        return group.members().size() < maxSize || known != null;
    }

    private void rejectAsFull() {
        ClassicMember known = group.members().find(request.memberId());
        if (known != null) {
            group.removeMember(known, Errors.GROUP_MAX_SIZE_REACHED);
        }
        joinPhase.removePending(request.memberId());
        reply.accept(refusal("", Errors.GROUP_MAX_SIZE_REACHED));
        joinPhase.closeIfAllJoined(now);
    }

    private boolean sharesProtocol() {
        boolean sameType = group.state() == GroupState.EMPTY
                ? !request.protocolType().isEmpty()
                : request.protocolType().equals(group.protocolType());
        return sameType
                && request.protocols().stream()
                        .anyMatch(offered -> group.members().allSupport(offered.name()));
    }

    private void joinWithoutId() {
        String memberId = newMemberId(request, context.uuids());
        ClassicMember predecessor = group.members().findInstance(request.instanceId());
        if (predecessor != null) {
            replaceStaticMember(predecessor, group.newMember(memberId, request));
        } else if (request.instanceId() == null && request.takesIdFirst()) {
            // A client that times out and retries would otherwise leave one more member behind each time.
            joinPhase.addPending(memberId, request.sessionTimeoutMs(), now);
            reply.accept(refusal(memberId, Errors.MEMBER_ID_REQUIRED));
        } else {
            add(memberId);
        }
    }

    private void add(String memberId) {
        ClassicMember member = group.newMember(memberId, request);
        group.admit(member, request.protocolType(), now);
        joinPhase.joins().hold(member, reply);
        group.rebalance("a member joined", now);
    }

    private void rejoin() {
        Errors error = group.members().check(request.memberId(), request.instanceId());
        if (error != Errors.NONE) {
            reply.accept(refusal(request.memberId(), error));
            return;
        }
        ClassicMember member = group.members().get(request.memberId());
        // An unchanged join is a retry after a lost response, unless a stable group's leader wants to reassign.
        boolean isRetry = member.protocols().equals(request.protocols())
                && (group.state() == GroupState.COMPLETING_REBALANCE
                        || (group.state() == GroupState.STABLE
                                && !group.members().leads(member)));
        if (isRetry) {
            reply.accept(joinPhase.responseFor(member));
        } else {
            Optional<Set<String>> topicsBefore = subscribedTopics(member);
            member.update(request);
            joinPhase.joins().hold(member, reply);
            boolean sameTopics = subscribedTopics(member).equals(topicsBefore);
            group.rebalanceFor(member, sameTopics ? RebalanceCause.REQUESTED : RebalanceCause.SUBSCRIPTION, now);
        }
    }

    /**
     * Replaces a restarted static member. In a stable group, and with the same topics, it takes over its old assignment
     * without a rebalance.
     */
    private void replaceStaticMember(ClassicMember predecessor, ClassicMember member) {
        String formerLeaderId = group.members().leaderId();
        group.replace(predecessor, member, now);
        joinPhase.joins().hold(member, reply);
        if (group.state() != GroupState.STABLE
                || !Objects.equals(group.members().electProtocol(), group.protocol())) {
            group.rebalance("a static member came back", now);
            return;
        }
        if (!subscribedTopics(member).equals(subscribedTopics(predecessor))) {
            group.rebalance("a static member came back with other topics", now);
            return;
        }
        int generation = group.generation();
        group.store(ClassicMember::assignment, (error, later) -> {
            if (group.state() != GroupState.STABLE
                    || group.generation() != generation
                    || !joinPhase.joins().holds(member)) {
                return; // A rebalance, or a further restart, has taken over the join.
            }
            if (error == Errors.NONE) {
                member.renewSession(later);
                joinPhase.joins().respond(member, responseAfterRestart(member, formerLeaderId));
            } else {
                joinPhase.joins().respond(member, refusal("", error));
                group.replace(member, predecessor, later);
            }
        });
    }

    /**
     * Empty unless the member is a consumer whose subscription can be read. The rest of a subscription, such as the
     * owned partitions, changes with every restart, so comparing all of it would always start a rebalance.
     */
    private Optional<Set<String>> subscribedTopics(ClassicMember member) {
        if (!ConsumerProtocol.TYPE.equals(group.protocolType())) {
            return Optional.empty();
        }
        return ConsumerProtocol.subscriptionIn(member.metadata(group.protocol()))
                .map(subscription -> new HashSet<>(subscription.topics()));
    }

    /**
     * A stable group ignores a new assignment, so the leader must not compute one. A client too old for SkipAssignment
     * is given its former id as the leader, and so acts as a follower.
     */
    private JoinGroupResponseData responseAfterRestart(ClassicMember member, String formerLeaderId) {
        JoinGroupResponseData response = joinPhase.responseFor(member);
        return request.canSkipAssignment()
                ? response.setSkipAssignment(group.members().leads(member))
                : response.setLeader(formerLeaderId).setMembers(List.of());
    }
}

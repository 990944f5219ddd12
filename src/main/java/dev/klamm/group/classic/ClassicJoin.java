package dev.klamm.group.classic;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.coordinator.Now;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.GroupConfig;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupRecords;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.JoinRequest;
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

/** One join on its way into a classic group: whether it is let in, as whom, and whether that takes a rebalance. */
public final class ClassicJoin {
    /** A member id starts with the client's own name, cut so that the id fits in any message. */
    private static final int MAX_ID_PREFIX_LENGTH = 1000;

    private final ClassicGroup group;
    private final ClassicMembers members;
    private final JoinPhase round;
    private final GroupContext context;
    private final JoinRequest request;
    private final Now now;
    private final Consumer<JoinGroupResponseData> reply;

    ClassicJoin(
            ClassicGroup group,
            GroupContext context,
            JoinRequest request,
            Now now,
            Consumer<JoinGroupResponseData> reply) {
        this.group = group;
        this.members = group.members();
        this.round = group.joinPhase();
        this.context = context;
        this.request = request;
        this.now = now;
        this.reply = reply;
    }

    /** What is wrong with the request, whichever group it is for. */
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
                .allMatch(GroupRecords::fits);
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
            turnAway();
        } else if (!sharesProtocol()) {
            reply.accept(refusal(request.memberId(), Errors.INCONSISTENT_GROUP_PROTOCOL));
        } else if (request.memberId().isEmpty()) {
            joinWithoutId();
        } else if (request.instanceId() == null && round.redeem(request.memberId())) {
            add(request.memberId());
        } else {
            rejoin();
        }
    }

    /** During a round, places go to those who join first. That is how a group shrinks to a lowered limit. */
    private boolean hasRoom() {
        int maxSize = context.config().maxSize();
        ClassicMember known = request.memberId().isEmpty()
                ? members.findInstance(request.instanceId())
                : members.find(request.memberId());
        if (group.state() == GroupState.PREPARING_REBALANCE) {
            return round.joins().size() < maxSize
                    || (known != null && round.joins().holds(known));
        }
        return members.size() < maxSize || known != null;
    }

    private void turnAway() {
        ClassicMember known = members.find(request.memberId());
        if (known != null) {
            group.dismiss(known, Errors.GROUP_MAX_SIZE_REACHED);
        }
        round.redeem(request.memberId());
        reply.accept(refusal("", Errors.GROUP_MAX_SIZE_REACHED));
        round.closeIfAllJoined(now);
    }

    private boolean sharesProtocol() {
        boolean sameType = group.state() == GroupState.EMPTY
                ? !request.protocolType().isEmpty()
                : request.protocolType().equals(group.protocolType());
        return sameType && request.protocols().stream().anyMatch(offered -> members.allSupport(offered.name()));
    }

    private void joinWithoutId() {
        String memberId = newMemberId(request, context.uuids());
        ClassicMember predecessor = members.findInstance(request.instanceId());
        if (predecessor != null) {
            succeed(predecessor, group.newMember(memberId, request));
        } else if (request.instanceId() == null && request.takesIdFirst()) {
            // A client that times out and retries would otherwise leave one more member behind each time.
            round.promise(memberId, request.sessionTimeoutMs(), now);
            reply.accept(refusal(memberId, Errors.MEMBER_ID_REQUIRED));
        } else {
            add(memberId);
        }
    }

    private void add(String memberId) {
        ClassicMember member = group.newMember(memberId, request);
        group.admit(member, request.protocolType());
        round.joins().hold(member, reply);
        group.rebalance("a member joined", now);
    }

    private void rejoin() {
        Errors error = members.check(request.memberId(), request.instanceId());
        if (error != Errors.NONE) {
            reply.accept(refusal(request.memberId(), error));
            return;
        }
        ClassicMember member = members.get(request.memberId());
        // A member that changes nothing has only lost our answer, unless it is the leader asking to assign anew.
        boolean repeated = member.protocols().equals(request.protocols())
                && (group.state() == GroupState.COMPLETING_REBALANCE
                        || (group.state() == GroupState.STABLE && !members.leads(member)));
        if (repeated) {
            reply.accept(round.welcome(member));
        } else {
            member.update(request);
            round.joins().hold(member, reply);
            group.rebalance("a member asked for it", now);
        }
    }

    /**
     * A static member has restarted. In a stable group, and with the same topics, it takes over its old assignment, and
     * nobody else notices.
     */
    private void succeed(ClassicMember predecessor, ClassicMember member) {
        String formerLeaderId = members.leaderId();
        group.replace(predecessor, member, now);
        round.joins().hold(member, reply);
        if (group.state() != GroupState.STABLE || !Objects.equals(members.electProtocol(), group.protocol())) {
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
                    || !round.joins().holds(member)) {
                return; // A rebalance or a further successor has taken over the join.
            }
            if (error == Errors.NONE) {
                member.renewSession(later);
                round.joins().answer(member, welcomeBack(member, formerLeaderId));
            } else {
                round.joins().answer(member, refusal("", error));
                group.replace(member, predecessor, later);
            }
        });
    }

    /**
     * Empty unless the member is a consumer whose subscription can be read. The rest of a subscription, such as the owned
     * partitions, changes with every restart, so comparing all of it would always start a rebalance.
     */
    private Optional<Set<String>> subscribedTopics(ClassicMember member) {
        if (!ConsumerProtocol.TYPE.equals(group.protocolType())) {
            return Optional.empty();
        }
        return ConsumerProtocol.subscriptionIn(member.metadata(group.protocol()))
                .map(subscription -> new HashSet<>(subscription.topics()));
    }

    /** A stable group would ignore a new assignment, so a leader that cannot be told to skip it is not told that it leads. */
    private JoinGroupResponseData welcomeBack(ClassicMember member, String formerLeaderId) {
        JoinGroupResponseData response = round.welcome(member);
        return request.canSkipAssignment()
                ? response.setSkipAssignment(members.leads(member))
                : response.setLeader(formerLeaderId).setMembers(List.of());
    }
}

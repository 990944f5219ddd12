package dev.klamm.group;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.coordinator.Alarms;
import dev.klamm.coordinator.Journal;
import dev.klamm.coordinator.Now;
import dev.klamm.group.GroupRecords.GroupValue;
import dev.klamm.group.GroupRecords.MemberValue;
import io.vertx.core.json.Json;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The membership of a group whose leader assigns the work. It moves through the {@link GroupState}s, with {@link
 * JoinPhase} and {@link SyncPhase} for the halves of a rebalance. A generation is stored before any member learns its
 * assignment, so the next coordinator carries on with the same members.
 */
final class ClassicGroup {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicGroup.class);
    private static final long NEVER = -1;

    private final String id;
    private final ShardContext context;
    private final Roster roster = new Roster();
    private final JoinPhase joinPhase;
    private final SyncPhase syncPhase;
    private GroupState state = GroupState.EMPTY;
    private int generation;
    private long generationTimeMs = NEVER;
    private String protocolType = "";
    private @Nullable String protocol;

    ClassicGroup(String id, ShardContext context) {
        this.id = id;
        this.context = context;
        this.joinPhase = new JoinPhase(this, context);
        this.syncPhase = new SyncPhase(this, context.alarms());
    }

    /** Members get a whole session in which to find this coordinator. */
    void restore(GroupValue stored, Now now) {
        protocolType = stored.protocolType();
        protocol = stored.protocol();
        generation = stored.generation();
        generationTimeMs = stored.stateTimeMs();
        for (MemberValue value : stored.members()) {
            var member = new Member(value, requireNonNullElse(protocol, ""), this::sessionOf);
            roster.add(member);
            member.renewSession(now);
        }
        roster.setLeader(requireNonNullElse(stored.leader(), ""));
        state = roster.size() == 0 ? GroupState.EMPTY : GroupState.STABLE;
        if (roster.size() > context.config().maxSize()) {
            rebalance("it is larger than group.max.size", now);
        }
    }

    void onUnloaded() {
        joinPhase.joins().refuseAll(Errors.NOT_COORDINATOR);
        syncPhase.syncs().refuseAll(Errors.NOT_COORDINATOR);
    }

    void sync(SyncGroupRequestData request, Now now, Consumer<SyncGroupResponseData> reply) {
        Errors error = check(new Caller(request.memberId(), request.groupInstanceId(), request.generationId()));
        if (error != Errors.NONE) {
            reply.accept(SyncPhase.refusal(error));
        } else if (differs(request.protocolType(), protocolType) || differs(request.protocolName(), protocol)) {
            reply.accept(SyncPhase.refusal(Errors.INCONSISTENT_GROUP_PROTOCOL));
        } else if (state == GroupState.PREPARING_REBALANCE) {
            reply.accept(SyncPhase.refusal(Errors.REBALANCE_IN_PROGRESS));
        } else {
            syncPhase.onSync(roster.get(request.memberId()), request.assignments(), now, reply);
        }
    }

    Errors heartbeat(Caller caller, Now now) {
        return hearFrom(caller, GroupState.PREPARING_REBALANCE, now);
    }

    /** Members may commit while a round is open, which is how they hand their partitions on. Outsiders need it empty. */
    Errors admitCommit(Caller caller, Now now) {
        boolean outsider = caller.generation() < 0 && state == GroupState.EMPTY;
        return outsider ? Errors.NONE : hearFrom(caller, GroupState.COMPLETING_REBALANCE, now);
    }

    /** An operator removes a static member by its instance id alone. */
    Errors leave(String memberId, @Nullable String instanceId, Now now) {
        if (joinPhase.redeem(memberId)) {
            joinPhase.closeIfAllJoined(now);
            return Errors.NONE;
        }
        Member instance = roster.findInstance(instanceId);
        String leaverId = memberId.isEmpty() && instance != null ? instance.id() : memberId;
        Errors error = roster.check(leaverId, instanceId);
        if (error == Errors.NONE) {
            dismiss(roster.get(leaverId), Errors.UNKNOWN_MEMBER_ID);
            rebalance("a member left", now);
        }
        return error;
    }

    GroupDescription describe() {
        String inForce = state == GroupState.STABLE ? protocol : null;
        return new GroupDescription(
                id,
                state,
                protocolType,
                requireNonNullElse(inForce, ""),
                roster.all().stream().map(member -> member.describe(inForce)).toList());
    }

    /** The topics whose offsets members may need. Of any protocol but the consumers' we cannot tell. */
    Predicate<String> topicsInUse() {
        boolean legible = state == GroupState.EMPTY || protocolType.equals(ConsumerProtocol.TYPE);
        return legible ? roster.subscribedTopics(protocol) : topic -> true;
    }

    /** When the last member left, by the wall clock. Negative if there are members, or never were. */
    long emptySinceMs() {
        return state == GroupState.EMPTY ? generationTimeMs : NEVER;
    }

    boolean isDeserted() {
        return state == GroupState.EMPTY && !joinPhase.expectsMembers();
    }

    GroupState state() {
        return state;
    }

    int generation() {
        return generation;
    }

    String protocolType() {
        return protocolType;
    }

    @Nullable
    String protocol() {
        return protocol;
    }

    Roster roster() {
        return roster;
    }

    JoinPhase joinPhase() {
        return joinPhase;
    }

    Member newMember(String memberId, JoinRequest request) {
        return new Member(memberId, request, this::sessionOf);
    }

    /** The first member decides what kind of group this is. */
    void admit(Member member, String memberProtocolType) {
        protocolType = memberProtocolType;
        roster.add(member);
    }

    /** Takes a member out, and gives the error to its waiting requests. The caller sees to the rebalance. */
    void dismiss(Member member, Errors error) {
        member.endSession();
        roster.remove(member);
        syncPhase.excuse(member);
        joinPhase.joins().refuse(member, error);
        syncPhase.syncs().refuse(member, error);
    }

    void replace(Member fenced, Member successor, Now now) {
        if (roster.leads(fenced)) {
            roster.setLeader(successor.id());
        }
        dismiss(fenced, Errors.FENCED_INSTANCE_ID);
        roster.add(successor);
        successor.assign(fenced.assignment());
        successor.renewSession(now);
    }

    /** Opens a round, or lets the open one see whether it is complete. */
    void rebalance(String reason, Now now) {
        if (state == GroupState.PREPARING_REBALANCE) {
            joinPhase.closeIfAllJoined(now);
            return;
        }
        LOG.info("Group {} rebalances after generation {}: {}.", quotedId(), generation, reason);
        boolean wasEmpty = state == GroupState.EMPTY;
        state = GroupState.PREPARING_REBALANCE;
        syncPhase.abort(Errors.REBALANCE_IN_PROGRESS, now);
        joinPhase.open(wasEmpty, now);
    }

    void startGeneration(Now now) {
        generation++;
        generationTimeMs = now.wallMs();
        protocol = roster.electProtocol();
        if (roster.size() > 0) {
            state = GroupState.COMPLETING_REBALANCE;
            syncPhase.open(now);
        } else {
            state = GroupState.EMPTY;
            // Should this fail, the next coordinator finds the old members, and lets their sessions run out.
            store(Member::assignment, (error, later) -> {});
        }
    }

    void stabilize(Function<Member, byte[]> assignments) {
        roster.all().forEach(member -> member.assign(assignments.apply(member)));
        state = GroupState.STABLE;
    }

    void store(Function<Member, byte[]> assignments, Journal.Completion completion) {
        List<MemberValue> members = roster.all().stream()
                .map(member -> member.toStored(protocol, assignments.apply(member)))
                .toList();
        String leader = members.isEmpty() ? null : roster.leaderId();
        var value = new GroupValue(protocolType, generation, protocol, leader, generationTimeMs, members);
        context.journal().write(List.of(GroupRecords.group(id, value)), (error, now) -> {
            if (error == Errors.MESSAGE_TOO_LARGE) {
                LOG.error("Group {} is too large to store. Raise max.message.bytes of __consumer_offsets.", quotedId());
            }
            completion.onDone(error == Errors.MESSAGE_TOO_LARGE ? Errors.UNKNOWN_SERVER_ERROR : error, now);
        });
    }

    private Errors hearFrom(Caller caller, GroupState busyState, Now now) {
        Errors error = check(caller);
        if (error != Errors.NONE) {
            return error;
        }
        roster.get(caller.memberId()).renewSession(now);
        return state == busyState ? Errors.REBALANCE_IN_PROGRESS : Errors.NONE;
    }

    private Errors check(Caller caller) {
        Errors error = roster.check(caller.memberId(), caller.instanceId());
        return error == Errors.NONE && caller.generation() != generation ? Errors.ILLEGAL_GENERATION : error;
    }

    /** A member cannot heartbeat while we hold its request. Its session starts again with our answer. */
    private Alarms.Alarm sessionOf(Member member) {
        return context.alarms().create(now -> {
            if (!joinPhase.joins().holds(member) && !syncPhase.syncs().holds(member)) {
                dismiss(member, Errors.UNKNOWN_MEMBER_ID);
                rebalance("a member's session timed out", now);
            }
        });
    }

    /** The id as a JSON string, so that it cannot forge a line of the log. */
    private String quotedId() {
        return Json.encode(id);
    }

    private static boolean differs(@Nullable String claimed, @Nullable String actual) {
        return claimed != null && !claimed.equals(actual);
    }
}

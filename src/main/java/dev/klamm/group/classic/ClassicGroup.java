package dev.klamm.group.classic;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorWriter;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.ClassicRequests;
import dev.klamm.group.common.CommittingMembership;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupRecords;
import dev.klamm.group.common.GroupRecords.GroupValue;
import dev.klamm.group.common.GroupRecords.MemberValue;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.GroupType;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.rebalance.RebalanceCause;
import dev.klamm.group.rebalance.RebalanceHistory;
import dev.klamm.loop.FaultLog;
import io.vertx.core.json.Json;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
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
public final class ClassicGroup implements CommittingMembership, ClassicRequests {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicGroup.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    private static final long NEVER = -1;

    private final String id;
    private final GroupContext context;
    private final RebalanceHistory history;
    private final BiConsumer<List<CoordinatorRecord>, CoordinatorWriter.Completion> write;
    private final ClassicMembers members = new ClassicMembers();

    // Created on first use and dropped with the last member: they would double the heap that an idle group takes.
    private @Nullable JoinPhase joinPhase;
    private @Nullable SyncPhase syncPhase;

    private GroupState state = GroupState.EMPTY;
    private int generation;
    private long generationTimeMs = NEVER;
    private String protocolType = "";
    private @Nullable String protocol;

    public ClassicGroup(
            String id,
            GroupContext context,
            RebalanceHistory history,
            BiConsumer<List<CoordinatorRecord>, CoordinatorWriter.Completion> write) {
        this.write = write;
        this.id = id;
        this.context = context;
        this.history = history;
    }

    /** Each member gets a full session timeout in which to find this coordinator. */
    public void restore(GroupValue stored, Now now) {
        protocolType = stored.protocolType();
        protocol = stored.protocol();
        generation = stored.generation();
        generationTimeMs = stored.stateTimeMs();
        for (MemberValue value : stored.members()) {
            var member = new ClassicMember(value, requireNonNullElse(protocol, ""), this::newSessionTimer);
            members.add(member);
            member.renewSession(now);
        }
        members.setLeader(requireNonNullElse(stored.leader(), ""));
        state = members.size() == 0 ? GroupState.EMPTY : GroupState.STABLE;
        if (members.size() > context.config().maxSize()) {
            rebalance("it is larger than group.max.size", now);
        }
    }

    /** Removes all members, so that a write still in flight has no effect when it completes. */
    @Override
    public void retire(Errors error) {
        List.copyOf(members.all()).forEach(member -> removeMember(member, error));
        if (joinPhase != null) {
            joinPhase.cancel();
        }
        state = GroupState.DEAD;
    }

    @Override
    public void join(JoinRequest request, Now now, Consumer<JoinGroupResponseData> reply) {
        new ClassicJoin(this, joinPhase(), context, request, now, reply).run();
    }

    @Override
    public void sync(SyncGroupRequestData request, Now now, Consumer<SyncGroupResponseData> reply) {
        Errors error =
                check(new RequestingMember(request.memberId(), request.groupInstanceId(), request.generationId()));
        if (error != Errors.NONE) {
            reply.accept(SyncPhase.refusal(error));
        } else if (SyncPhase.contradicts(request, protocolType, protocol)) {
            reply.accept(SyncPhase.refusal(Errors.INCONSISTENT_GROUP_PROTOCOL));
        } else if (state == GroupState.PREPARING_REBALANCE) {
            reply.accept(SyncPhase.refusal(Errors.REBALANCE_IN_PROGRESS));
        } else {
            syncPhase().onSync(members.get(request.memberId()), request.assignments(), now, reply);
        }
    }

    @Override
    public Errors heartbeat(RequestingMember caller, Now now) {
        return checkAndRenewSession(caller, GroupState.PREPARING_REBALANCE, now);
    }

    /** Members may commit in the join phase, before they give up partitions. Non-members need an empty group. */
    @Override
    public Errors admitCommit(RequestingMember caller, Set<TopicPartition> partitions, Now now) {
        boolean nonMember = caller.generation() < 0 && state == GroupState.EMPTY;
        return nonMember ? Errors.NONE : checkAndRenewSession(caller, GroupState.COMPLETING_REBALANCE, now);
    }

    @Override
    public Errors checkMember(RequestingMember caller, Set<TopicPartition> partitions) {
        return check(caller);
    }

    @Override
    public Errors admitFetch(RequestingMember caller) {
        return Errors.NONE;
    }

    @Override
    public void leave(List<MemberIdentity> leavers, Now now, Consumer<GroupResult<List<Errors>>> reply) {
        reply.accept(GroupResult.of(leavers.stream()
                .map(member -> leave(
                        member.memberId(), member.groupInstanceId(), RebalanceCause.ofLeave(member.reason()), now))
                .toList()));
    }

    /** An operator removes a static member by its instance id alone. */
    private Errors leave(String memberId, @Nullable String instanceId, RebalanceCause cause, Now now) {
        if (joinPhase != null && joinPhase.removePending(memberId)) {
            joinPhase().closeIfAllJoined(now);
            return Errors.NONE;
        }
        ClassicMember instance = members.findInstance(instanceId);
        String leaverId = memberId.isEmpty() && instance != null ? instance.id() : memberId;
        Errors error = members.check(leaverId, instanceId);
        if (error == Errors.NONE) {
            depart(members.get(leaverId), cause, now);
            rebalance(cause.reason(), now);
        }
        return error;
    }

    @Override
    public GroupDescription describe() {
        String stableProtocol = state == GroupState.STABLE ? protocol : null;
        return new GroupDescription(
                id,
                GroupType.CLASSIC,
                state,
                protocolType,
                requireNonNullElse(stableProtocol, ""),
                members.all().stream()
                        .map(member -> member.describe(stableProtocol))
                        .toList());
    }

    /** Only the consumer protocol's subscriptions can be read. With any other, every topic counts as in use. */
    @Override
    public Predicate<String> topicsInUse() {
        boolean readable = state == GroupState.EMPTY || protocolType.equals(ConsumerProtocol.TYPE);
        return readable ? members.subscribedTopics(protocol) : topic -> true;
    }

    @Override
    public long emptySinceMs() {
        return state == GroupState.EMPTY ? generationTimeMs : NEVER;
    }

    @Override
    public boolean isEmpty() {
        return state == GroupState.EMPTY && (joinPhase == null || !joinPhase.hasPendingMembers());
    }

    @Override
    public GroupType type() {
        return GroupType.CLASSIC;
    }

    @Override
    public GroupState state() {
        return state;
    }

    @Override
    public boolean isSaving() {
        return false;
    }

    @Override
    public List<CoordinatorRecord> tombstones() {
        return List.of(GroupRecords.groupTombstone(id));
    }

    public int generation() {
        return generation;
    }

    @Override
    public String protocolType() {
        return protocolType;
    }

    @Nullable
    String protocol() {
        return protocol;
    }

    public ClassicMembers members() {
        return members;
    }

    JoinPhase joinPhase() {
        if (joinPhase == null) {
            joinPhase = new JoinPhase(this, context);
        }
        return joinPhase;
    }

    private SyncPhase syncPhase() {
        if (syncPhase == null) {
            syncPhase = new SyncPhase(this, context.timers());
        }
        return syncPhase;
    }

    ClassicMember newMember(String memberId, JoinRequest request) {
        return new ClassicMember(memberId, request, this::newSessionTimer);
    }

    /** The first member sets the group's protocol type. */
    void admit(ClassicMember member, String memberProtocolType, Now now) {
        protocolType = memberProtocolType;
        members.add(member);
        history.onJoined(member.id(), now.wallMs());
    }

    /** Removes a member that has left or missed a deadline. The caller must start the rebalance. */
    void depart(ClassicMember member, RebalanceCause cause, Now now) {
        removeMember(member, Errors.UNKNOWN_MEMBER_ID);
        history.onDeparted(member.id(), member.name(), cause, members.size() == 0, now.wallMs());
    }

    /** Other protocols rebalance in their ordinary work, as Kafka Connect does for each new connector. */
    void rebalanceFor(ClassicMember member, RebalanceCause cause, Now now) {
        if (state != GroupState.PREPARING_REBALANCE && protocolType.equals(ConsumerProtocol.TYPE)) {
            history.onRequested(member.id(), member.name(), cause, now.wallMs());
        }
        rebalance(cause.reason(), now);
    }

    /** Removes a member, and fails its held requests with the error. The caller must start the rebalance. */
    void removeMember(ClassicMember member, Errors error) {
        member.endSession();
        members.remove(member);
        syncPhase().stopWaitingFor(member);
        joinPhase().joins().refuse(member, error);
        syncPhase().syncs().refuse(member, error);
    }

    void replace(ClassicMember fenced, ClassicMember successor, Now now) {
        if (members.leads(fenced)) {
            members.setLeader(successor.id());
        }
        removeMember(fenced, Errors.FENCED_INSTANCE_ID);
        members.add(successor);
        successor.assign(fenced.assignment());
        successor.renewSession(now);
        history.onJoined(successor.id(), now.wallMs());
    }

    /** Starts the join phase, or if it is running, ends it once all members have joined. */
    public void rebalance(String reason, Now now) {
        if (state == GroupState.PREPARING_REBALANCE) {
            joinPhase().closeIfAllJoined(now);
            return;
        }
        LOG.info("Group {} rebalances after generation {}: {}.", quotedId(), generation, reason);
        boolean wasEmpty = state == GroupState.EMPTY;
        state = GroupState.PREPARING_REBALANCE;
        syncPhase().abort(Errors.REBALANCE_IN_PROGRESS, now);
        joinPhase().open(wasEmpty, now);
    }

    void startGeneration(Now now) {
        generation++;
        generationTimeMs = now.wallMs();
        protocol = members.electProtocol();
        if (members.size() > 0) {
            state = GroupState.COMPLETING_REBALANCE;
            syncPhase().open(now);
        } else {
            state = GroupState.EMPTY;
            if (isEmpty()) {
                joinPhase = null;
                syncPhase = null;
            }
            // If this write fails, the next coordinator loads the old members, and their sessions expire.
            store(ClassicMember::assignment, (error, later) -> {});
        }
    }

    void stabilize(Function<ClassicMember, byte[]> assignments) {
        members.all().forEach(member -> member.assign(assignments.apply(member)));
        state = GroupState.STABLE;
    }

    void store(Function<ClassicMember, byte[]> assignments, CoordinatorWriter.Completion completion) {
        List<MemberValue> stored = members.all().stream()
                .map(member -> member.toStored(protocol, assignments.apply(member)))
                .toList();
        String leader = stored.isEmpty() ? null : members.leaderId();
        var value = new GroupValue(protocolType, generation, protocol, leader, generationTimeMs, stored);
        write.accept(List.of(GroupRecords.group(id, value)), (error, now) -> {
            if (error == Errors.MESSAGE_TOO_LARGE) {
                FAULTS.error(
                        id,
                        "Group {} is too large to store. Raise max.message.bytes of __consumer_offsets.",
                        quotedId());
            } else if (error == Errors.NONE && !stored.isEmpty()) {
                FAULTS.ended(id, "Group {} is stored again.", quotedId());
            }
            completion.onDone(error == Errors.MESSAGE_TOO_LARGE ? Errors.UNKNOWN_SERVER_ERROR : error, now);
        });
    }

    private Errors checkAndRenewSession(RequestingMember caller, GroupState rejectingState, Now now) {
        Errors error = check(caller);
        if (error != Errors.NONE) {
            return error;
        }
        members.get(caller.memberId()).renewSession(now);
        return state == rejectingState ? Errors.REBALANCE_IN_PROGRESS : Errors.NONE;
    }

    private Errors check(RequestingMember caller) {
        Errors error = members.check(caller.memberId(), caller.instanceId());
        return error == Errors.NONE && caller.generation() != generation ? Errors.ILLEGAL_GENERATION : error;
    }

    /** A member cannot heartbeat while its request is held, so it does not expire. The response renews its session. */
    private CoordinatorTimers.ShardTimer newSessionTimer(ClassicMember member) {
        return context.timers().create(now -> {
            if (!joinPhase().joins().holds(member) && !syncPhase().syncs().holds(member)) {
                depart(member, RebalanceCause.SESSION_TIMEOUT, now);
                rebalance(RebalanceCause.SESSION_TIMEOUT.reason(), now);
            }
        });
    }

    /** The id as a JSON string, so that a line break in it cannot forge a log line. */
    private String quotedId() {
        return Json.encode(id);
    }
}

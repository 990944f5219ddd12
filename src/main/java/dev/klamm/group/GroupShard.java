package dev.klamm.group;

import dev.klamm.capacity.ShardUsage;
import dev.klamm.coordinator.CoordinatorShard;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.OffsetCopyRules.Copy;
import dev.klamm.group.OffsetCopyRules.Decision;
import dev.klamm.group.OffsetCopyRules.Rewind;
import dev.klamm.group.classic.ClassicJoin;
import dev.klamm.group.classic.SyncPhase;
import dev.klamm.group.common.ClassicRequests;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupMembership;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.group.common.Replies;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.consumer.ConsumerHeartbeat;
import dev.klamm.group.offsets.FetchedOffsets;
import dev.klamm.group.offsets.GroupOffsets.OpenTransactions;
import dev.klamm.group.share.ShareGroup;
import dev.klamm.group.share.ShareGroupFactory;
import dev.klamm.group.streams.StreamsMembership;
import dev.klamm.partition.TxnVerification;
import dev.klamm.protocol.CopyOffsets.Left;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The groups of one partition of {@code __consumer_offsets}. It routes each request to its group. */
public final class GroupShard implements CoordinatorShard {
    private final GroupContext context;
    private final GroupChanges changes;
    private final Map<String, Group> groups = new HashMap<>();
    private final OpenTransactions transactions = new OpenTransactions();
    private final GroupReplay replay;
    private final ShareGroupFactory shareGroups;
    private final CoordinatorTimers.ShardTimer retentionCheck;
    private final OffsetReconciler reconciler;
    private final ShardUsage groupCount;
    private final ShardUsage heapUsage;
    private boolean serving;

    GroupShard(GroupContext context, GroupChanges changes) {
        this.context = context;
        this.changes = changes;
        this.groupCount = new ShardUsage(context.limits().groups());
        this.heapUsage = new ShardUsage(context.limits().bytes());
        this.shareGroups = new ShareGroupFactory(heapUsage);
        this.replay = new GroupReplay(this::findOrCreate, shareGroups);
        this.retentionCheck = context.timers().create(this::checkRetention);
        this.reconciler = new OffsetReconciler(context, groups.values());
    }

    @Override
    public void replay(
            long timestampMs, long producerId, ByteBuffer key, @Nullable ByteBuffer value, Header... headers) {
        replay.onRecord(timestampMs, producerId, key, value, headers);
    }

    @Override
    public void replayEndOfTransaction(long producerId, boolean committed) {
        transactions.end(producerId, committed);
    }

    @Override
    public void onLoaded(Now now) {
        groups.values().stream()
                .filter(group -> group.offsets().isEmpty())
                .map(Group::id)
                .toList()
                .forEach(this::forget);
        replay.finish(now);
        groups.values().forEach(Group::updateHeapUsage);
        serving = true;
        groupCount.open();
        heapUsage.open();
        reportAllAsChanged();
        retentionCheck.set(now, context.config().retentionCheckIntervalMs());
        reconciler.reconcileAll(now);
    }

    @Override
    public void onUnloaded() {
        serving = false;
        groupCount.close();
        heapUsage.close();
        groups.values().forEach(changes::onGone);
        reconciler.onUnloaded();
        groups.values().forEach(group -> group.members().retire(Errors.NOT_COORDINATOR));
    }

    void join(JoinRequest request, Now now, Consumer<JoinGroupResponseData> reply) {
        Errors error = ClassicJoin.check(request, context.config());
        if (error == Errors.NONE) {
            error = check(request.groupId(), request.memberId().isEmpty() ? Errors.NONE : Errors.UNKNOWN_MEMBER_ID);
        }
        if (error == Errors.NONE && refusalIfNew(request.groupId()) != null) {
            error = Errors.POLICY_VIOLATION;
        }
        if (error == Errors.NONE) {
            Group group = findOrCreate(request.groupId());
            group.protocol().join(request, now, reply);
            group.updateHeapUsage();
        } else {
            reply.accept(ClassicJoin.refusal(request.memberId(), error));
        }
    }

    void sync(SyncGroupRequestData request, Now now, Consumer<SyncGroupResponseData> reply) {
        Errors error = check(request.groupId(), Errors.UNKNOWN_MEMBER_ID);
        Consumer<Errors> reject = code -> reply.accept(SyncPhase.refusal(code));
        withGroup(request.groupId(), error, reject, group -> {
            if (group.members() instanceof ClassicRequests classic) {
                classic.sync(request, now, reply);
            } else {
                reject.accept(Errors.UNKNOWN_MEMBER_ID);
            }
        });
    }

    Errors heartbeat(String groupId, RequestingMember caller, Now now) {
        Errors error = check(groupId, Errors.UNKNOWN_MEMBER_ID);
        if (error == Errors.NONE) {
            Group group = findOrCreate(groupId);
            error = group.protocol().heartbeat(caller, now);
            group.updateHeapUsage();
        }
        return error;
    }

    void heartbeat(ConsumerHeartbeat heartbeat, Now now, Consumer<ConsumerGroupHeartbeatResponseData> reply) {
        String groupId = heartbeat.request().groupId();
        Errors error = check(groupId, heartbeat.joins() ? Errors.NONE : Errors.GROUP_ID_NOT_FOUND);
        ConsumerGroupHeartbeatResponseData refusal =
                heartbeat.check(context.config().consumer());
        if (refusal != null || error != Errors.NONE) {
            reply.accept(refusal == null ? ConsumerHeartbeat.refusal(error, error.message()) : refusal);
            return;
        }
        String limitMessage = refusalIfNew(groupId);
        if (limitMessage == null) {
            Group group = findOrCreate(groupId);
            group.protocol().heartbeat(heartbeat, now, reply);
            group.updateHeapUsage();
        } else {
            reply.accept(ConsumerHeartbeat.refusal(Errors.POLICY_VIOLATION, limitMessage));
        }
    }

    /** Replies with an error code for each member, in order. */
    void leave(String groupId, List<MemberIdentity> members, Now now, Consumer<GroupResult<List<Errors>>> reply) {
        Group group = groups.get(groupId);
        if (group == null || !(group.members() instanceof ClassicRequests classic)) {
            reply.accept(GroupResult.of(Collections.nCopies(members.size(), Errors.UNKNOWN_MEMBER_ID)));
        } else if (group.isDeleting()) {
            reply.accept(new GroupResult<>(Errors.COORDINATOR_NOT_AVAILABLE, List.of()));
        } else {
            classic.leave(members, now, reply);
        }
    }

    boolean has(String groupId) {
        return groups.containsKey(groupId);
    }

    ShareGroupFactory shareGroups() {
        return shareGroups;
    }

    /** Runs the action on the group's membership if that is of the type, or else passes an error and its message. */
    <M extends GroupMembership> void find(
            String groupId, Class<M> type, BiConsumer<Errors, String> reject, Consumer<M> action) {
        Group group = groups.get(groupId);
        if (group == null) {
            reject.accept(Errors.GROUP_ID_NOT_FOUND, "There is no such group.");
        } else if (group.isDeleting()) {
            reject.accept(Errors.COORDINATOR_NOT_AVAILABLE, "The group is being deleted.");
        } else if (type.isInstance(group.members())) {
            changes.onChanged(group);
            action.accept(type.cast(group.members()));
        } else {
            reject.accept(Errors.GROUP_ID_NOT_FOUND, group.protocol().describeOtherType());
        }
    }

    /** As {@link #find}, for a member that joins. A missing or empty group gets a new membership first. */
    <M extends GroupMembership> void findOrStart(
            String groupId,
            Class<M> type,
            Function<MembershipHost, M> build,
            BiConsumer<Errors, String> reject,
            Consumer<M> action) {
        Group known = groups.get(groupId);
        // A switch for a member that is then refused would never be stored, and its tombstones would pile up.
        String limitMessage = known == null || type.isInstance(known.members())
                ? refusalIfNew(groupId)
                : context.limits().bytes().refusalOfGrowth();
        if (limitMessage != null) {
            reject.accept(Errors.POLICY_VIOLATION, limitMessage);
            return;
        }
        Group group = findOrCreate(groupId);
        Errors error = group.isDeleting() || type.isInstance(group.members())
                ? Errors.NONE
                : group.protocol().switchIfEmpty(build);
        group.updateHeapUsage();
        if (error == Errors.NONE) {
            find(groupId, type, reject, action);
        } else {
            reject.accept(error, group.protocol().describeOtherType());
        }
    }

    public void commit(
            String groupId,
            RequestingMember caller,
            Map<TopicPartition, CommittedOffset> offsets,
            Now now,
            Consumer<Errors> reply) {
        Errors error = checkCommit(groupId, caller, offsets.keySet());
        withGroup(groupId, error, reply, group -> group.commit(caller, offsets, now, reply));
    }

    public void commitInTransaction(
            String groupId,
            RequestingMember caller,
            TxnVerification producer,
            Map<TopicPartition, CommittedOffset> offsets,
            Consumer<Errors> reply) {
        Errors error = checkCommit(groupId, caller, offsets.keySet());
        withGroup(groupId, error, reply, group -> group.commitInTransaction(caller, producer, offsets, reply));
    }

    /** Stores those of a mirror's offsets that {@link OffsetCopyRules} allow. */
    void copy(String groupId, Map<TopicPartition, Copy> copies, Now now, Consumer<GroupResult<Left>> reply) {
        Group group = groups.get(groupId);
        Decision decision =
                OffsetCopyRules.decide(group, copies, context.config().retentionMs(), now);
        Consumer<Errors> respond = error -> reply.accept(new GroupResult<>(error, decision.left()));
        boolean inUse = decision.left() == Left.MEMBERS || decision.left() == Left.OPEN_TRANSACTION;
        if (group != null && !group.commitsOffsets()) {
            respond.accept(Errors.GROUP_ID_NOT_FOUND);
        } else if (!inUse && group != null && group.offsets().isWriting()) {
            // The decision has not seen that write, and would follow it in the log.
            respond.accept(Errors.COORDINATOR_NOT_AVAILABLE);
        } else if (decision.writes().isEmpty()) {
            respond.accept(Errors.NONE);
        } else {
            Errors error = checkRoom(groupId, Errors.NONE, decision.writes().keySet());
            withGroup(groupId, error, respond, found -> found.offsets().commitInParts(decision.writes(), respond));
        }
    }

    /** Moves every group's offsets back into what the topics have kept. After an error, some may be left to move. */
    void rewind(Map<String, Rewind> rewinds, Consumer<Errors> reply) {
        Consumer<Errors> each = Replies.joined(groups.size(), reply);
        // Share state has no times, so it can be told from that of the source's records only until the copy begins.
        Map<String, List<Long>> uncopied = rewinds.entrySet().stream()
                .filter(topic -> topic.getValue().beforeMs() == Long.MAX_VALUE)
                .collect(Collectors.toMap(
                        Map.Entry::getKey, topic -> topic.getValue().ends()));
        for (Group group : List.copyOf(groups.values())) {
            Map<TopicPartition, CommittedOffset> writes = OffsetCopyRules.rewound(group, rewinds);
            if (group.members() instanceof ShareGroup shares && !group.isDeleting()) {
                shares.rewinder().rewind(uncopied, each);
            } else if (group.offsets().hasPending() && group.offsets().isChanging(rewinds::containsKey)) {
                each.accept(Errors.UNSTABLE_OFFSET_COMMIT);
            } else if (writes.isEmpty()) {
                each.accept(Errors.NONE);
            } else if (group.isDeleting() || group.offsets().isChanging(rewinds::containsKey)) {
                each.accept(Errors.COORDINATOR_NOT_AVAILABLE);
            } else {
                changes.onChanged(group);
                group.offsets().commitInParts(writes, each);
            }
        }
    }

    /** As {@link #fetch}, but first verifies that no offset belongs to a deleted topic with the same name. */
    void fetchVerified(
            String groupId,
            RequestingMember caller,
            @Nullable List<TopicPartition> partitions,
            Consumer<GroupResult<FetchedOffsets>> reply) {
        GroupResult<FetchedOffsets> fetched = fetch(groupId, caller, partitions);
        Future<?> verified = reconciler.verify(fetched.value().committed());
        if (verified == null) {
            reply.accept(fetched);
        } else {
            verified.onComplete(
                    done -> reply.accept(fetch(groupId, caller, partitions)),
                    cause -> reply.accept(new GroupResult<>(Errors.COORDINATOR_LOAD_IN_PROGRESS, FetchedOffsets.NONE)));
        }
    }

    GroupResult<FetchedOffsets> fetch(
            String groupId, RequestingMember caller, @Nullable List<TopicPartition> partitions) {
        Group group = groups.get(groupId);
        Errors error = group == null ? Errors.NONE : group.admitFetch(caller);
        if (error != Errors.NONE) {
            return new GroupResult<>(error, FetchedOffsets.NONE);
        }
        Map<TopicPartition, CommittedOffset> committed = offsets(groupId, partitions);
        Set<TopicPartition> unstable = group == null
                ? Set.of()
                : committed.keySet().stream()
                        .filter(group.offsets()::isUnstable)
                        .collect(Collectors.toSet());
        return GroupResult.of(new FetchedOffsets(committed, unstable));
    }

    /** An entry for each of the partitions, or all committed offsets if {@code partitions} is null. */
    Map<TopicPartition, CommittedOffset> offsets(String groupId, @Nullable List<TopicPartition> partitions) {
        Group group = groups.get(groupId);
        if (partitions == null) {
            return group == null ? Map.of() : group.offsets().all();
        }
        Map<TopicPartition, CommittedOffset> found = new LinkedHashMap<>();
        for (TopicPartition partition : partitions) {
            found.put(
                    partition,
                    group == null ? CommittedOffset.NONE : group.offsets().get(partition));
        }
        return found;
    }

    public void delete(String groupId, Consumer<Errors> reply) {
        withGroup(groupId, check(groupId, Errors.GROUP_ID_NOT_FOUND), reply, group -> group.delete(reply));
    }

    void deleteOffsets(
            String groupId, Set<TopicPartition> partitions, Consumer<GroupResult<Set<TopicPartition>>> reply) {
        Errors error = check(groupId, Errors.GROUP_ID_NOT_FOUND);
        Consumer<Errors> reject = code -> reply.accept(new GroupResult<>(code, Set.of()));
        withGroup(groupId, error, reject, group -> group.deleteOffsets(partitions, reply));
    }

    GroupDescription describe(String groupId) {
        Group group = groups.get(groupId);
        return group == null
                ? GroupDescription.ofMissing(groupId)
                : group.members().describe();
    }

    DescribedGroup describeConsumers(String groupId) {
        Group group = groups.get(groupId);
        if (group != null && group.members() instanceof ConsumerMembership consumers) {
            return consumers.describeWithTargets();
        }
        String reason =
                group == null ? "There is no such group." : group.protocol().describeOtherType();
        return ConsumerMembership.describeError(groupId, Errors.GROUP_ID_NOT_FOUND, reason);
    }

    List<ListedGroup> list() {
        return groups.values().stream().map(Group::listed).toList();
    }

    GroupSnapshot snapshot(String groupId) {
        Group group = groups.get(groupId);
        if (group == null) {
            return new GroupSnapshot(describe(groupId), Map.of(), null);
        }
        return new GroupSnapshot(
                describe(groupId),
                offsets(groupId, null),
                group.protocol().rebalances().repeated(),
                group.members() instanceof ShareGroup share
                        ? new GroupSnapshot.Shared(share.partitions(), share.lastStateEpoch())
                        : null,
                group.members() instanceof StreamsMembership streams ? streams.obstacle() : null);
    }

    public List<String> ids() {
        return List.copyOf(groups.keySet());
    }

    /** Leaves out the groups that this shard does not have. */
    List<GroupSnapshot> snapshots(List<String> groupIds) {
        return groupIds.stream().filter(groups::containsKey).map(this::snapshot).toList();
    }

    void reportAllAsChanged() {
        groups.values().forEach(changes::onChanged);
    }

    void onTopicsDeleted(Map<String, Uuid> oldIds, Now now) {
        reconciler.onTopicsDeleted(oldIds, now);
    }

    private void checkRetention(Now now) {
        retentionCheck.set(now, context.config().retentionCheckIntervalMs());
        groups.values().forEach(group -> group.expire(now));
        reconciler.reconcileAll(now);
    }

    /** Whether the group may be changed. During its deletion the error is retriable; the retry finds it gone. */
    private Errors check(String groupId, Errors ifMissing) {
        Group group = groups.get(groupId);
        if (group == null) {
            return ifMissing;
        }
        return group.isDeleting() ? Errors.COORDINATOR_NOT_AVAILABLE : Errors.NONE;
    }

    private void withGroup(String groupId, Errors error, Consumer<Errors> reject, Consumer<Group> action) {
        if (error == Errors.NONE) {
            action.accept(findOrCreate(groupId));
        } else {
            reject.accept(error);
        }
    }

    private Errors checkCommit(String groupId, RequestingMember caller, Set<TopicPartition> partitions) {
        return checkRoom(groupId, caller.generation() < 0 ? Errors.NONE : Errors.GROUP_ID_NOT_FOUND, partitions);
    }

    /** As {@link #check}, and whether the limits allow offsets for these partitions. */
    private Errors checkRoom(String groupId, Errors ifMissing, Set<TopicPartition> partitions) {
        Errors error = check(groupId, ifMissing);
        if (error != Errors.NONE) {
            return error;
        }
        Group group = groups.get(groupId);
        boolean fits = group == null
                ? context.limits().refusalOfNewGroup() == null
                : group.offsets().hasAll(partitions) || context.limits().bytes().refusalOfGrowth() == null;
        return fits ? Errors.NONE : Errors.POLICY_VIOLATION;
    }

    /** Null if the group exists or the limits allow another, and otherwise the error message. */
    private @Nullable String refusalIfNew(String groupId) {
        return groups.containsKey(groupId) ? null : context.limits().refusalOfNewGroup();
    }

    /** Also reports the group as changed, except during the replay, which runs on a worker. */
    private Group findOrCreate(String groupId) {
        Group group = groups.computeIfAbsent(groupId, id -> {
            groupCount.add(1);
            return new Group(id, context, transactions, heapUsage, () -> forget(id));
        });
        if (serving) {
            changes.onChanged(group);
        }
        return group;
    }

    private void forget(String groupId) {
        Group group = groups.remove(groupId);
        if (group != null) {
            groupCount.add(-1);
            group.releaseHeapUsage();
            if (serving) {
                changes.onGone(group);
            }
        }
    }
}

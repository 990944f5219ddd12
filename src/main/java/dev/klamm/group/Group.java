package dev.klamm.group;

import dev.klamm.capacity.ShardUsage;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.CommittingMembership;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupLimits;
import dev.klamm.group.common.GroupMembership;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.GroupType;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.offsets.GroupOffsets;
import dev.klamm.group.offsets.GroupOffsets.OpenTransactions;
import dev.klamm.group.share.ShareGroup;
import dev.klamm.partition.TxnVerification;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One group: its members, its offsets, and the rules for committing, expiring and deleting the offsets. */
final class Group {
    static final long ACTIVE_AFTER_COMMIT_MS = 60_000;

    private final String id;
    private final GroupContext context;
    private final ShardUsage heapUsage;
    private final Runnable onDeleted;
    private final ProtocolSwitch protocolSwitch;
    private final GroupOffsets offsets;
    private boolean deleting;
    private long countedBytes;
    private @Nullable ListedGroup listed;

    Group(String id, GroupContext context, OpenTransactions transactions, ShardUsage heapUsage, Runnable onDeleted) {
        this.id = id;
        this.heapUsage = heapUsage;
        this.context = context;
        this.onDeleted = onDeleted;
        this.protocolSwitch = new ProtocolSwitch(id, context);
        this.offsets = new GroupOffsets(id, context.writer(), transactions, heapUsage);
        updateHeapUsage();
    }

    String id() {
        return id;
    }

    /** Updates the group's heap usage after a possible protocol switch. The offsets count their own bytes. */
    void updateHeapUsage() {
        long present = GroupLimits.bytesOf(id, members().type());
        heapUsage.add(present - countedBytes);
        countedBytes = present;
    }

    /** Releases the group's heap usage. To be called once, when the shard removes the group. */
    void releaseHeapUsage() {
        heapUsage.add(-countedBytes);
    }

    /** For joins and heartbeats, which may switch the group between the classic and the consumer protocol. */
    ProtocolSwitch protocol() {
        return protocolSwitch;
    }

    /** The members, under the protocol that the group has now. */
    GroupMembership members() {
        return protocolSwitch.current();
    }

    /** False for a share group, which requests about committed offsets do not find. */
    boolean commitsOffsets() {
        return members() instanceof CommittingMembership;
    }

    GroupOffsets offsets() {
        return offsets;
    }

    /** Cached, as copies for concurrent ListGroups responses would fill the heap. Callers must not modify it. */
    ListedGroup listed() {
        var present = new ListedGroup()
                .setGroupId(id)
                .setProtocolType(members().protocolType())
                .setGroupState(members().state().wireName())
                .setGroupType(members().type().wireName());
        if (listed == null || !listed.equals(present)) {
            listed = present;
        }
        return listed;
    }

    /** While the tombstones are in flight, nothing may be added to the group, as they would not cover it. */
    boolean isDeleting() {
        return deleting;
    }

    Errors admitFetch(RequestingMember caller) {
        return members() instanceof CommittingMembership members ? members.admitFetch(caller) : Errors.NONE;
    }

    /** A share group's error is not that of a missing group, since old clients are told the two apart. */
    void commit(
            RequestingMember caller, Map<TopicPartition, CommittedOffset> commits, Now now, Consumer<Errors> reply) {
        Errors error = members() instanceof CommittingMembership members
                ? members.admitCommit(caller, commits.keySet(), now)
                : Errors.INCONSISTENT_GROUP_PROTOCOL;
        if (error == Errors.NONE) {
            offsets.commit(commits, reply);
        } else {
            reply.accept(error);
        }
    }

    /** Old producers cannot name a member, so such a request is not checked. A rebalance rejects no request. */
    void commitInTransaction(
            RequestingMember caller,
            TxnVerification producer,
            Map<TopicPartition, CommittedOffset> commits,
            Consumer<Errors> reply) {
        if (!(members() instanceof CommittingMembership members)) {
            reply.accept(Errors.GROUP_ID_NOT_FOUND);
            return;
        }
        boolean skipsMemberCheck =
                caller.isNonMember() || (caller.generation() < 0 && members().state() == GroupState.EMPTY);
        Errors error = skipsMemberCheck ? Errors.NONE : members.checkMember(caller, commits.keySet());
        if (error == Errors.NONE) {
            offsets.commitInTransaction(producer, commits, reply);
        } else {
            reply.accept(error);
        }
    }

    void delete(Consumer<Errors> reply) {
        if (members().state() != GroupState.EMPTY) {
            reply.accept(Errors.NON_EMPTY_GROUP);
            return;
        } else if (members().isSaving()) {
            reply.accept(Errors.COORDINATOR_NOT_AVAILABLE);
            return;
        }
        deleting = true;
        deleteProgress(error -> {
            if (error == Errors.NONE) {
                context.writer().write(protocolSwitch.tombstones(), (last, now) -> endDeletion(last, reply));
            } else {
                endDeletion(error, reply);
            }
        });
    }

    /** Replies with the partitions whose offsets were kept because members subscribe to their topics. */
    void deleteOffsets(Set<TopicPartition> partitions, Consumer<GroupResult<Set<TopicPartition>>> reply) {
        if (!(members() instanceof CommittingMembership members)) {
            reply.accept(new GroupResult<>(Errors.GROUP_ID_NOT_FOUND, Set.of()));
            return;
        } else if (members.type() == GroupType.CLASSIC
                && members.state() != GroupState.EMPTY
                && !members.protocolType().equals(ConsumerProtocol.TYPE)) {
            reply.accept(new GroupResult<>(Errors.NON_EMPTY_GROUP, Set.of()));
            return;
        }
        Predicate<String> inUse = members.topicsInUse();
        Set<TopicPartition> kept = partitions.stream()
                .filter(partition -> inUse.test(partition.topic()))
                .collect(Collectors.toSet());
        Set<TopicPartition> toDelete = offsets.partitionsOf(inUse.negate());
        toDelete.retainAll(partitions);
        deleteOffsetsThenUnusedGroup(toDelete, error -> reply.accept(new GroupResult<>(error, kept)));
    }

    void dropOffsetsOfDeletedTopics(Set<String> topics) {
        Set<TopicPartition> toDelete = offsets.partitionsOfDeletedTopics(topics::contains);
        if (!toDelete.isEmpty()) {
            deleteOffsetsThenUnusedGroup(toDelete, error -> {});
        }
    }

    /** Deletes the offsets that are past their retention. What fails is found again by the next check. */
    void expire(Now now) {
        protocolSwitch.rebalances().expire(now.wallMs());
        // A tombstone would follow the commit in flight in the log, and undo it.
        if (deleting || offsets.isCommitting()) {
            return;
        }
        if (members() instanceof CommittingMembership members) {
            expireOffsets(members, now);
        } else if (members() instanceof ShareGroup share && share.expire(now)) {
            delete(error -> {});
        }
    }

    /** Recent commits count too, since a consumer that uses {@code assign()} is not a member. */
    boolean isActive(Now now) {
        return now.wallMs() - offsets.lastCommitTimeMs() < ACTIVE_AFTER_COMMIT_MS
                || members().state() != GroupState.EMPTY;
    }

    /** Whether the group has no offset, no member, and no pending member. A share group decides that itself. */
    boolean isUnused() {
        return commitsOffsets() && offsets.isEmpty() && members().isEmpty();
    }

    private void expireOffsets(CommittingMembership members, Now now) {
        Predicate<String> unused = switch (members.state()) {
            case PREPARING_REBALANCE, COMPLETING_REBALANCE -> topic -> false;
            default -> members.topicsInUse().negate();
        };
        Set<TopicPartition> expired =
                new HashSet<>(offsets.matching(unused, offset -> isExpired(offset, members.emptySinceMs(), now))
                        .keySet());
        expired.removeIf(offsets::isUnstable);
        deleteOffsetsThenUnusedGroup(expired, error -> {});
    }

    /** Retention counts from the commit, or from when the last member left if that is later. */
    private boolean isExpired(CommittedOffset offset, long emptySinceMs, Now now) {
        if (offset.hasExpiry()) {
            return now.wallMs() >= offset.expiryTimeMs();
        }
        long sinceMs = Math.max(offset.commitTimeMs(), emptySinceMs);
        return now.wallMs() - sinceMs >= context.config().retentionMs();
    }

    /** Deletes the offsets, and then the group if that leaves it unused. */
    private void deleteOffsetsThenUnusedGroup(Set<TopicPartition> partitions, Consumer<Errors> reply) {
        offsets.delete(partitions, error -> {
            if (error == Errors.NONE && !deleting && isUnused()) {
                delete(reply);
            } else {
                reply.accept(error);
            }
        });
    }

    private void deleteProgress(Consumer<Errors> reply) {
        if (members() instanceof ShareGroup share) {
            share.offsets().deleteAll(reply);
        } else {
            offsets.delete(offsets.partitionsOf(topic -> true), reply);
        }
    }

    private void endDeletion(Errors error, Consumer<Errors> reply) {
        deleting = false;
        if (error == Errors.NONE) {
            members().retire(Errors.UNKNOWN_MEMBER_ID);
            onDeleted.run();
        }
        reply.accept(error);
    }
}

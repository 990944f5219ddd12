package dev.klamm.group;

import dev.klamm.coordinator.Alarms;
import dev.klamm.coordinator.Now;
import dev.klamm.coordinator.Shard;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The groups of one partition of {@code __consumer_offsets}. It finds the group that a request is for. */
final class GroupShard implements Shard {
    private final ShardContext context;
    private final Map<String, Group> groups = new HashMap<>();
    private final GroupReplay replay = new GroupReplay(this::findOrCreate);
    private final Alarms.Alarm retentionCheck;

    GroupShard(ShardContext context) {
        this.context = context;
        this.retentionCheck = context.alarms().create(this::checkRetention);
    }

    @Override
    public void replay(long offset, long producerId, ByteBuffer key, @Nullable ByteBuffer value) {
        replay.onRecord(offset, producerId, key, value);
    }

    @Override
    public void replayEndOfTransaction(long producerId, boolean committed) {
        replay.onEndOfTransaction(producerId, committed);
    }

    @Override
    public void onLoaded(Now now) {
        groups.values().removeIf(group -> group.offsets().isEmpty());
        replay.finish(now);
        retentionCheck.set(now, context.config().retentionCheckIntervalMs());
    }

    @Override
    public void onUnloaded() {
        groups.values().forEach(group -> group.classic().onUnloaded());
    }

    void join(JoinRequest request, Now now, Consumer<JoinGroupResponseData> reply) {
        Errors error = ClassicJoin.check(request, context.config());
        if (error == Errors.NONE) {
            error = check(request.groupId(), request.memberId().isEmpty() ? Errors.NONE : Errors.UNKNOWN_MEMBER_ID);
        }
        if (error == Errors.NONE) {
            new ClassicJoin(findOrCreate(request.groupId()).classic(), context, request, now, reply).run();
        } else {
            reply.accept(ClassicJoin.refusal(request.memberId(), error));
        }
    }

    void sync(SyncGroupRequestData request, Now now, Consumer<SyncGroupResponseData> reply) {
        Errors error = check(request.groupId(), Errors.UNKNOWN_MEMBER_ID);
        if (error == Errors.NONE) {
            findOrCreate(request.groupId()).classic().sync(request, now, reply);
        } else {
            reply.accept(SyncPhase.refusal(error));
        }
    }

    Errors heartbeat(String groupId, Caller caller, Now now) {
        Errors error = check(groupId, Errors.UNKNOWN_MEMBER_ID);
        return error == Errors.NONE ? findOrCreate(groupId).classic().heartbeat(caller, now) : error;
    }

    /** Answers for each member in turn. */
    Answer<List<Errors>> leave(String groupId, List<MemberIdentity> members, Now now) {
        Group group = groups.get(groupId);
        if (group == null) {
            return Answer.of(Collections.nCopies(members.size(), Errors.UNKNOWN_MEMBER_ID));
        } else if (group.isDeleting()) {
            return new Answer<>(Errors.COORDINATOR_NOT_AVAILABLE, List.of());
        }
        return Answer.of(members.stream()
                .map(member -> group.classic().leave(member.memberId(), member.groupInstanceId(), now))
                .toList());
    }

    void commit(
            String groupId,
            Caller caller,
            Map<TopicPartition, CommittedOffset> offsets,
            Now now,
            Consumer<Errors> reply) {
        Errors error = check(groupId, caller.generation() < 0 ? Errors.NONE : Errors.ILLEGAL_GENERATION);
        if (error == Errors.NONE) {
            findOrCreate(groupId).commit(caller, offsets, now, reply);
        } else {
            reply.accept(error);
        }
    }

    /** An entry for each of the partitions, or with null for them, all that are committed. */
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

    void delete(String groupId, Consumer<Errors> reply) {
        Errors error = check(groupId, Errors.GROUP_ID_NOT_FOUND);
        if (error == Errors.NONE) {
            findOrCreate(groupId).delete(reply);
        } else {
            reply.accept(error);
        }
    }

    void deleteOffsets(String groupId, Set<TopicPartition> partitions, Consumer<Answer<Set<TopicPartition>>> reply) {
        Errors error = check(groupId, Errors.GROUP_ID_NOT_FOUND);
        if (error == Errors.NONE) {
            findOrCreate(groupId).deleteOffsets(partitions, reply);
        } else {
            reply.accept(new Answer<>(error, Set.of()));
        }
    }

    GroupDescription describe(String groupId) {
        Group group = groups.get(groupId);
        return group == null
                ? GroupDescription.ofMissing(groupId)
                : group.classic().describe();
    }

    List<GroupDescription> describeAll() {
        return groups.keySet().stream().map(this::describe).toList();
    }

    GroupSnapshot snapshot(String groupId) {
        return new GroupSnapshot(describe(groupId), offsets(groupId, null));
    }

    List<GroupSnapshot> snapshotAll() {
        return groups.keySet().stream().map(this::snapshot).toList();
    }

    void onTopicsDeleted(Set<String> topics) {
        groups.values().forEach(group -> group.onTopicsDeleted(topics));
    }

    private void checkRetention(Now now) {
        retentionCheck.set(now, context.config().retentionCheckIntervalMs());
        groups.values().forEach(group -> group.expire(now));
    }

    /** Whether the group may be changed. A client tries again after a deletion under way, and finds it gone. */
    private Errors check(String groupId, Errors ifMissing) {
        Group group = groups.get(groupId);
        if (group == null) {
            return ifMissing;
        }
        return group.isDeleting() ? Errors.COORDINATOR_NOT_AVAILABLE : Errors.NONE;
    }

    private Group findOrCreate(String groupId) {
        return groups.computeIfAbsent(groupId, id -> new Group(id, context, () -> groups.remove(id)));
    }
}

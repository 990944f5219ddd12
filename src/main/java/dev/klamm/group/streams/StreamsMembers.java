package dev.klamm.group.streams;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A group's members in the order of their ids, and who holds each task. Only {@link StreamsGroup} changes it. */
final class StreamsMembers {
    private record Copy(String processId, TaskId task) {}

    private final Map<String, StreamsMember> byId = new TreeMap<>();
    private final Map<String, StreamsMember> byInstanceId = new HashMap<>();
    private final Map<TaskId, String> activeOn = new HashMap<>();
    private final Map<Copy, String> heldBy = new HashMap<>();
    private long heapBytes;

    Collection<StreamsMember> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    long heapBytes() {
        return heapBytes;
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    @Nullable
    StreamsMember find(String memberId) {
        return byId.get(memberId);
    }

    /** The member with the instance id if there is one, and otherwise that with the member id. */
    @Nullable
    StreamsMember find(String memberId, @Nullable String instanceId) {
        return instanceId == null ? byId.get(memberId) : byInstanceId.get(instanceId);
    }

    /** A task is active on one member at most. The threads of a process share its state directory, so one has the task. */
    TaskAssignment.Vacancies vacanciesFor(StreamsMember member) {
        String id = member.id();
        return new TaskAssignment.Vacancies() {
            @Override
            public boolean forActive(TaskId task) {
                return activeOn.getOrDefault(task, id).equals(id) && forStandby(task);
            }

            @Override
            public boolean forStandby(TaskId task) {
                return heldBy.getOrDefault(copyOn(member, task), id).equals(id);
            }
        };
    }

    Map<String, StreamsMember> snapshot() {
        return new TreeMap<>(byId);
    }

    void put(StreamsMember member) {
        remove(member.id());
        byId.put(member.id(), member);
        heapBytes += member.heapBytes();
        if (member.profile().instanceId() != null) {
            byInstanceId.put(member.profile().instanceId(), member);
        }
        member.assignment().activeSince().keySet().forEach(task -> activeOn.put(task, member.id()));
        member.assignment().held().forEach(task -> heldBy.put(copyOn(member, task), member.id()));
    }

    void remove(String memberId) {
        StreamsMember gone = byId.remove(memberId);
        if (gone != null) {
            heapBytes -= gone.heapBytes();
            byInstanceId.remove(gone.profile().instanceId());
            gone.assignment().held().forEach(task -> {
                activeOn.remove(task, memberId);
                heldBy.remove(copyOn(gone, task), memberId);
            });
        }
    }

    private static Copy copyOn(StreamsMember member, TaskId task) {
        return new Copy(member.profile().processId(), task);
    }
}

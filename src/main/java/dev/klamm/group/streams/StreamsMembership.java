package dev.klamm.group.streams;

import static java.util.stream.Collectors.toSet;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.CommittingMembership;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupDescription.MemberDescription;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.GroupType;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.streams.StreamsHeartbeat.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A Streams group, as the coordinator sees it. */
public final class StreamsMembership implements CommittingMembership {
    private final StreamsGroup group;

    StreamsMembership(StreamsGroup group) {
        this.group = group;
    }

    /** A group with no topology yet. Nothing is stored before a member joins it. */
    public static StreamsMembership start(MembershipHost host, Now now) {
        return new StreamsMembership(new StreamsGroup(host, StreamsState.initial(now), false, now));
    }

    /** A refusal also waits for the write in flight, since the state that caused it is undone if that write fails. */
    public void heartbeat(StreamsHeartbeat heartbeat, Now now, Consumer<Outcome> reply) {
        Outcome outcome = new StreamsExchange(group, heartbeat, now).decide();
        group.save(error -> {
            if (error != Errors.NONE && !outcome.topicsToCreate().isEmpty()) {
                onTopicsCreated(null, now);
            }
            reply.accept(error == Errors.NONE ? outcome : Outcome.refusal(error, null));
        });
    }

    /** Ends the attempt that an {@link Outcome} began. {@code failure} is for the members to read, and null if none. */
    public void onTopicsCreated(@Nullable String failure, Now now) {
        group.creation().onEnded(failure, now);
    }

    /** Why its members get no tasks, or null. It names topics. */
    public @Nullable String obstacle() {
        TopologyLayout.Obstacle found = isEmpty() ? null : group.layout().obstacle();
        if (found == null) {
            return null;
        }
        String failure = found.status() == GroupStatus.MISSING_INTERNAL_TOPICS
                ? group.creation().failure()
                : null;
        return failure == null ? found.detail() : found.detail() + " " + failure;
    }

    public DescribedGroup describeWithTasks() {
        return new StreamsDescription(group, group.layout()).in(state());
    }

    /** Each member has the partitions that its active tasks read, in the format of the consumer protocol. */
    @Override
    public GroupDescription describe() {
        List<MemberDescription> members = group.members().all().stream()
                .map(member -> new MemberDescription(
                        member.id(),
                        member.profile().instanceId(),
                        member.profile().clientId(),
                        member.profile().clientHost(),
                        new byte[0],
                        ConsumerProtocol.assignment(group.layout()
                                .inputsOf(member.assignment().activeSince().keySet()))))
                .toList();
        return new GroupDescription(group.id(), type(), state(), protocolType(), StickyTaskAssignor.NAME, members);
    }

    @Override
    public Errors admitCommit(RequestingMember caller, Set<TopicPartition> partitions, Now now) {
        return isEmpty() && caller.generation() < 0 ? Errors.NONE : checkMember(caller, partitions);
    }

    @Override
    public Errors checkMember(RequestingMember caller, Set<TopicPartition> partitions) {
        StreamsMember member = group.members().find(caller.memberId());
        if (member == null) {
            return Errors.UNKNOWN_MEMBER_ID;
        }
        return caller.generation() == member.epoch()
                        || hasReadSince(caller.generation(), member.assignment(), partitions)
                ? Errors.NONE
                : Errors.STALE_MEMBER_EPOCH;
    }

    @Override
    public Errors admitFetch(RequestingMember caller) {
        return caller.isNonMember() ? Errors.NONE : checkMember(caller, Set.of());
    }

    @Override
    public Predicate<String> topicsInUse() {
        return isEmpty()
                ? topic -> false
                : group.topology().subtopologies().stream()
                        .flatMap(StreamsTopology::inputsOf)
                        .collect(toSet())::contains;
    }

    @Override
    public long emptySinceMs() {
        return group.metadata().emptySinceMs();
    }

    @Override
    public GroupType type() {
        return GroupType.STREAMS;
    }

    @Override
    public String protocolType() {
        return type().wireName();
    }

    @Override
    public GroupState state() {
        if (isEmpty()) {
            return GroupState.EMPTY;
        } else if (group.layout().obstacle() != null) {
            return GroupState.NOT_READY;
        } else if (group.metadata().epoch() > group.targetEpoch()) {
            return GroupState.ASSIGNING;
        }
        return group.members().all().stream()
                        .map(StreamsMember::assignment)
                        .anyMatch(current -> current.epoch() != group.targetEpoch()
                                || current.phase() != TaskAssignment.Phase.STABLE)
                ? GroupState.RECONCILING
                : GroupState.STABLE;
    }

    @Override
    public boolean isEmpty() {
        return group.members().isEmpty();
    }

    @Override
    public boolean isSaving() {
        return group.store().isWriting();
    }

    @Override
    public List<CoordinatorRecord> tombstones() {
        return group.store().tombstones();
    }

    @Override
    public void retire(Errors error) {
        group.retire();
    }

    /** Whether there are partitions, and each is read by a task that has been active on the member since that epoch. */
    private boolean hasReadSince(int epoch, TaskAssignment assignment, Set<TopicPartition> partitions) {
        Map<String, List<String>> readers = new HashMap<>();
        group.topology()
                .subtopologies()
                .forEach(subtopology -> StreamsTopology.inputsOf(subtopology)
                        .forEach(topic -> readers.computeIfAbsent(topic, name -> new ArrayList<>())
                                .add(subtopology.subtopologyId())));
        return !partitions.isEmpty()
                && partitions.stream()
                        .allMatch(partition -> readers.getOrDefault(partition.topic(), List.of()).stream()
                                .anyMatch(subtopology ->
                                        assignment.hasRunSince(epoch, new TaskId(subtopology, partition.partition()))));
    }
}

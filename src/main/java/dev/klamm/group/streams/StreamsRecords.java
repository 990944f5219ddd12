package dev.klamm.group.streams;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.group.store.FlexibleRecords;
import dev.klamm.protocol.codec.Field;
import dev.klamm.protocol.codec.RecordCodec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The records of Streams groups in {@code __consumer_offsets}, as Kafka 4 has them. Every value is version 0. */
final class StreamsRecords {
    static final short GROUP = 17;
    static final short PROFILE = 19;
    static final short TARGET_EPOCH = 20;
    static final short TARGET = 21;
    static final short ASSIGNMENT = 22;
    static final short TOPOLOGY = 23;

    record OfGroup(String group) {}

    record OfMember(String group, String member) {}

    record EpochValue(int epoch) {}

    record TasksValue(
            String subtopology,
            List<Integer> partitions,
            @Field(tag = 0) @Nullable List<Integer> epochs) {}

    /** No assignor gives out warm-up tasks. */
    record TargetValue(List<TasksValue> active, List<TasksValue> standby, List<TasksValue> warmup) {
        TaskSet tasks() {
            return new TaskSet(idsIn(active), idsIn(standby));
        }
    }

    record AssignmentValue(
            int epoch,
            int previousEpoch,
            byte phase,
            List<TasksValue> active,
            List<TasksValue> standby,
            List<TasksValue> warmup,
            List<TasksValue> revokingActive,
            List<TasksValue> revokingStandby,
            List<TasksValue> revokingWarmup) {
        static AssignmentValue of(TaskAssignment current) {
            return new AssignmentValue(
                    current.epoch(),
                    current.previousEpoch(),
                    (byte) (PHASES.indexOf(current.phase()) + 1),
                    withEpochs(current.assigned().active(), current),
                    listed(current.assigned().standby()),
                    List.of(),
                    withEpochs(current.revoking().active(), current),
                    listed(current.revoking().standby()),
                    List.of());
        }

        TaskAssignment assignment() {
            Map<TaskId, Integer> since = new HashMap<>();
            Stream.concat(active.stream(), revokingActive.stream()).forEach(tasks -> {
                List<Integer> epochs = requireNonNullElse(
                        tasks.epochs(), Collections.nCopies(tasks.partitions().size(), epoch));
                for (int i = 0; i < tasks.partitions().size(); i++) {
                    since.put(new TaskId(tasks.subtopology(), tasks.partitions().get(i)), epochs.get(i));
                }
            });
            return new TaskAssignment(
                    epoch,
                    previousEpoch,
                    PHASES.get(phase - 1),
                    new TaskSet(idsIn(active), idsIn(standby)),
                    new TaskSet(idsIn(revokingActive), idsIn(revokingStandby)),
                    since);
        }
    }

    private static final List<TaskAssignment.Phase> PHASES = List.of(TaskAssignment.Phase.values());

    private final List<CoordinatorRecord> records = new ArrayList<>();

    private StreamsRecords() {}

    /** The records that turn one state into the other. Null stands for no group. */
    static List<CoordinatorRecord> between(String group, @Nullable StreamsState before, @Nullable StreamsState after) {
        var changes = new StreamsRecords();
        Map<String, StreamsMember> oldMembers = before == null ? Map.of() : before.members();
        Map<String, StreamsMember> newMembers = after == null ? Map.of() : after.members();
        oldMembers.forEach((id, member) -> changes.addMember(new OfMember(group, id), member, newMembers.get(id)));
        newMembers.forEach((id, member) -> {
            if (!oldMembers.containsKey(id)) {
                changes.addMember(new OfMember(group, id), null, member);
            }
        });
        var key = new OfGroup(group);
        changes.addIfChanged(TOPOLOGY, key, before, after, StreamsState::topology, StreamsTopology::toStored);
        changes.addIfChanged(
                TARGET_EPOCH,
                key,
                before,
                after,
                StreamsState::targetEpoch,
                epoch -> encode(EpochValue.class, new EpochValue(epoch)));
        changes.addIfChanged(
                GROUP, key, before, after, StreamsState::metadata, value -> encode(StreamsState.Metadata.class, value));
        return changes.records;
    }

    private void addMember(OfMember key, @Nullable StreamsMember before, @Nullable StreamsMember after) {
        addIfChanged(PROFILE, key, before, after, StreamsMember::profile, StreamsProfile::toStored);
        addIfChanged(
                TARGET,
                key,
                before,
                after,
                StreamsMember::target,
                tasks -> encode(
                        TargetValue.class,
                        new TargetValue(listed(tasks.active()), listed(tasks.standby()), List.of())));
        addIfChanged(
                ASSIGNMENT,
                key,
                before,
                after,
                StreamsMember::assignment,
                current -> encode(AssignmentValue.class, AssignmentValue.of(current)));
    }

    private <W, P> void addIfChanged(
            short type,
            Record key,
            @Nullable W before,
            @Nullable W after,
            Function<W, P> part,
            Function<P, byte[]> encoding) {
        if (before == null || after == null || !part.apply(before).equals(part.apply(after))) {
            byte[] keyBytes = FlexibleRecords.record(type, key, null).key();
            records.add(new CoordinatorRecord(keyBytes, after == null ? null : encoding.apply(part.apply(after))));
        }
    }

    private static <V extends Record> byte[] encode(Class<V> type, V value) {
        return CoordinatorRecord.encode(new RecordCodec<>(type, 0), value, (short) 0);
    }

    private static List<TasksValue> listed(Set<TaskId> tasks) {
        return TaskId.grouped(tasks, (id, partitions) -> new TasksValue(id, partitions, null));
    }

    private static List<TasksValue> withEpochs(Set<TaskId> tasks, TaskAssignment current) {
        return TaskId.grouped(
                tasks,
                (id, partitions) -> new TasksValue(
                        id,
                        partitions,
                        TaskId.allOf(id, partitions)
                                .map(task -> current.activeSince().getOrDefault(task, current.epoch()))
                                .toList()));
    }

    private static Set<TaskId> idsIn(List<TasksValue> values) {
        return values.stream()
                .flatMap(tasks -> TaskId.allOf(tasks.subtopology(), tasks.partitions()))
                .collect(toSet());
    }
}

package dev.klamm.group.consumer;

import static dev.klamm.group.store.FlexibleRecords.record;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.protocol.codec.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The records of KIP-848 groups in {@code __consumer_offsets}, as Kafka 4 has them. Every value is version 0. */
final class ConsumerRecords {
    static final short GROUP = 3;
    static final short PROFILE = 5;
    static final short TARGET_EPOCH = 6;
    static final short TARGET = 7;
    static final short ASSIGNMENT = 8;
    static final short MATCHES = 16;

    record GroupKey(String group) {}

    /** {@code part} is a member's id or a regular expression. */
    record PartKey(String group, String part) {}

    /** {@code emptySinceMs} is Klamm's own, with a tag far above those that Kafka will use. */
    record GroupValue(
            int epoch,
            @Field(tag = 0) long topicsHash,
            @Field(tag = 1000, absent = -1) long emptySinceMs) {}

    record TargetEpochValue(int epoch) {}

    record TargetValue(List<TopicValue> topics) {
        static TargetValue of(Set<PartitionId> target) {
            List<TopicValue> topics = new ArrayList<>();
            PartitionId.byTopicId(target).forEach((id, indexes) -> topics.add(new TopicValue(id, indexes, null)));
            return new TargetValue(topics);
        }

        Set<PartitionId> partitions() {
            return new HashSet<>(withEpochs(topics, 0).keySet());
        }
    }

    record AssignmentValue(
            int epoch, int previousEpoch, byte phase, List<TopicValue> assigned, List<TopicValue> revoking) {
        static AssignmentValue of(MemberAssignment assignment) {
            return new AssignmentValue(
                    assignment.epoch(),
                    assignment.previousEpoch(),
                    assignment.phase().code,
                    topicsOf(assignment.assigned()),
                    topicsOf(assignment.revoking()));
        }

        MemberAssignment assignment() {
            return new MemberAssignment(
                    epoch,
                    previousEpoch,
                    Arrays.stream(MemberAssignment.Phase.values())
                            .filter(known -> known.code == phase)
                            .findFirst()
                            .orElseThrow(),
                    withEpochs(assigned, epoch),
                    withEpochs(revoking, epoch));
        }
    }

    record TopicValue(
            Uuid id,
            List<Integer> indexes,
            @Field(tag = 0) @Nullable List<Integer> epochs) {}

    /** Kafka uses the last two fields to decide when to match again. Klamm matches again after every load. */
    record MatchesValue(List<String> topics, long version, long timeMs) {}

    private ConsumerRecords() {}

    /** The records that turn one state into the other. Null stands for no group. */
    static List<CoordinatorRecord> between(
            String group, @Nullable ConsumerState before, @Nullable ConsumerState after) {
        Map<String, ConsumerMember> oldMembers = before == null ? Map.of() : before.members();
        Map<String, ConsumerMember> newMembers = after == null ? Map.of() : after.members();
        Map<String, List<String>> oldMatches = before == null ? Map.of() : before.matches();
        Map<String, List<String>> newMatches = after == null ? Map.of() : after.matches();
        List<CoordinatorRecord> records = new ArrayList<>();
        for (String id : oldMembers.keySet()) {
            if (!newMembers.containsKey(id)) {
                List.of(ASSIGNMENT, TARGET, PROFILE)
                        .forEach(type -> records.add(record(type, new PartKey(group, id), null)));
            }
        }
        for (String regex : oldMatches.keySet()) {
            if (!newMatches.containsKey(regex)) {
                records.add(record(MATCHES, new PartKey(group, regex), null));
            }
        }
        newMembers.forEach((id, member) -> addMember(records, new PartKey(group, id), oldMembers.get(id), member));
        newMatches.forEach((regex, topics) -> {
            if (!topics.equals(oldMatches.get(regex))) {
                records.add(record(MATCHES, new PartKey(group, regex), new MatchesValue(topics, 0, 0)));
            }
        });
        var key = new GroupKey(group);
        if (after == null || before == null || before.targetEpoch() != after.targetEpoch()) {
            records.add(record(TARGET_EPOCH, key, after == null ? null : new TargetEpochValue(after.targetEpoch())));
        }
        if (after == null || before == null || !groupValue(before).equals(groupValue(after))) {
            records.add(record(GROUP, key, after == null ? null : groupValue(after)));
        }
        return records;
    }

    private static void addMember(
            List<CoordinatorRecord> records, PartKey key, @Nullable ConsumerMember before, ConsumerMember after) {
        if (after.equals(before)) {
            return;
        }
        if (before == null || !before.profile().equals(after.profile())) {
            records.add(record(PROFILE, key, after.profile()));
        }
        if (before == null || !before.target().equals(after.target())) {
            records.add(record(TARGET, key, TargetValue.of(after.target())));
        }
        if (before == null || !before.assignment().equals(after.assignment())) {
            records.add(record(ASSIGNMENT, key, AssignmentValue.of(after.assignment())));
        }
    }

    private static GroupValue groupValue(ConsumerState state) {
        return new GroupValue(state.epoch(), state.topicsHash(), state.emptySinceMs());
    }

    private static List<TopicValue> topicsOf(Map<PartitionId, Integer> epochs) {
        List<TopicValue> topics = new ArrayList<>();
        PartitionId.byTopicId(epochs.keySet())
                .forEach((id, indexes) -> topics.add(new TopicValue(
                        id,
                        indexes,
                        indexes.stream()
                                .map(index -> epochs.getOrDefault(new PartitionId(id, index), 0))
                                .toList())));
        return topics;
    }

    private static Map<PartitionId, Integer> withEpochs(List<TopicValue> topics, int defaultEpoch) {
        Map<PartitionId, Integer> partitions = new HashMap<>();
        for (TopicValue topic : topics) {
            List<Integer> epochs = topic.epochs();
            for (int i = 0; i < topic.indexes().size(); i++) {
                partitions.put(
                        new PartitionId(topic.id(), topic.indexes().get(i)),
                        epochs == null ? defaultEpoch : epochs.get(i));
            }
        }
        return partitions;
    }
}

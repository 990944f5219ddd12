package dev.klamm.group.consumer;

import static dev.klamm.group.store.FlexibleRecords.putOrRemove;

import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.consumer.ConsumerRecords.AssignmentValue;
import dev.klamm.group.consumer.ConsumerRecords.GroupKey;
import dev.klamm.group.consumer.ConsumerRecords.GroupValue;
import dev.klamm.group.consumer.ConsumerRecords.MatchesValue;
import dev.klamm.group.consumer.ConsumerRecords.PartKey;
import dev.klamm.group.consumer.ConsumerRecords.TargetEpochValue;
import dev.klamm.group.consumer.ConsumerRecords.TargetValue;
import dev.klamm.group.store.FlexibleRecords;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Replays KIP-848 records. It keeps each key's last value and builds groups at the end, so order is irrelevant. */
public final class ConsumerReplay {
    private final Map<GroupKey, GroupValue> groups = new HashMap<>();
    private final Map<GroupKey, TargetEpochValue> targetEpochs = new HashMap<>();
    private final Map<PartKey, MemberProfile> profiles = new HashMap<>();
    private final Map<PartKey, Set<PartitionId>> targets = new HashMap<>();
    private final Map<PartKey, MemberAssignment> assignments = new HashMap<>();
    private final Map<PartKey, MatchesValue> matches = new HashMap<>();

    /** A value as it is stored, for people to read. Null for a key type of another protocol. */
    public static @Nullable Object decode(short keyType, ByteBuffer value) {
        return switch (keyType) {
            case ConsumerRecords.GROUP -> FlexibleRecords.readValue(GroupValue.class, value);
            case ConsumerRecords.TARGET_EPOCH -> FlexibleRecords.readValue(TargetEpochValue.class, value);
            case ConsumerRecords.PROFILE -> FlexibleRecords.readValue(MemberProfile.class, value);
            case ConsumerRecords.TARGET -> FlexibleRecords.readValue(TargetValue.class, value);
            case ConsumerRecords.ASSIGNMENT -> FlexibleRecords.readValue(AssignmentValue.class, value);
            case ConsumerRecords.MATCHES -> FlexibleRecords.readValue(MatchesValue.class, value);
            default -> null;
        };
    }

    /** Ignores the records of other protocols. */
    public void onRecord(ByteBuffer key, @Nullable ByteBuffer value) {
        switch (key.getShort()) {
            case ConsumerRecords.GROUP -> putOrRemove(groups, GroupKey.class, key, GroupValue.class, value);
            case ConsumerRecords.TARGET_EPOCH ->
                putOrRemove(targetEpochs, GroupKey.class, key, TargetEpochValue.class, value);
            case ConsumerRecords.PROFILE -> putOrRemove(profiles, PartKey.class, key, MemberProfile.class, value);
            case ConsumerRecords.TARGET ->
                putOrRemove(targets, PartKey.class, key, TargetValue.class, value, TargetValue::partitions);
            case ConsumerRecords.ASSIGNMENT ->
                putOrRemove(assignments, PartKey.class, key, AssignmentValue.class, value, AssignmentValue::assignment);
            case ConsumerRecords.MATCHES -> putOrRemove(matches, PartKey.class, key, MatchesValue.class, value);
            default -> {}
        }
    }

    /** Passes each group to {@code restore}, and clears the tables. */
    public void finish(BiConsumer<String, ConsumerState> restore) {
        Map<String, Map<String, ConsumerMember>> members = new HashMap<>();
        profiles.forEach((key, profile) ->
                members.computeIfAbsent(key.group(), id -> new HashMap<>()).put(key.part(), member(key, profile)));
        Map<String, Map<String, List<String>>> matched = new HashMap<>();
        matches.forEach((key, value) ->
                matched.computeIfAbsent(key.group(), id -> new HashMap<>()).put(key.part(), value.topics()));
        groups.forEach((key, group) -> restore.accept(
                key.group(),
                new ConsumerState(
                        group.epoch(),
                        group.topicsHash(),
                        group.emptySinceMs(),
                        targetEpochs.getOrDefault(key, new TargetEpochValue(0)).epoch(),
                        members.getOrDefault(key.group(), Map.of()),
                        matched.getOrDefault(key.group(), Map.of()))));
        List.of(groups, targetEpochs, profiles, targets, assignments, matches).forEach(Map::clear);
    }

    private ConsumerMember member(PartKey key, MemberProfile profile) {
        return new ConsumerMember(
                key.part(),
                profile,
                assignments.getOrDefault(key, MemberAssignment.NONE),
                targets.getOrDefault(key, Set.of()));
    }
}

package dev.klamm.group.streams;

import static dev.klamm.group.store.FlexibleRecords.putOrRemove;
import static dev.klamm.group.store.FlexibleRecords.readKey;

import dev.klamm.coordinator.Now;
import dev.klamm.group.common.CommittingMembership;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.group.store.FlexibleRecords;
import dev.klamm.group.streams.StreamsRecords.AssignmentValue;
import dev.klamm.group.streams.StreamsRecords.EpochValue;
import dev.klamm.group.streams.StreamsRecords.OfGroup;
import dev.klamm.group.streams.StreamsRecords.OfMember;
import dev.klamm.group.streams.StreamsRecords.TargetValue;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replays the records of Streams groups. It keeps each key's last value, so their order does not matter. */
public final class StreamsReplay {
    private final Map<OfGroup, StreamsState.Metadata> groups = new LinkedHashMap<>();
    private final Map<OfGroup, Integer> targetEpochs = new HashMap<>();
    private final Map<OfGroup, StreamsTopology> topologies = new HashMap<>();
    private final Map<OfMember, StreamsProfile> profiles = new HashMap<>();
    private final Map<OfMember, TaskSet> targets = new HashMap<>();
    private final Map<OfMember, TaskAssignment> assignments = new HashMap<>();

    /** A value as it is stored, for people to read. Null for a key type of another protocol. */
    public static @Nullable Object decode(short keyType, ByteBuffer value) {
        return switch (keyType) {
            case StreamsRecords.GROUP -> FlexibleRecords.readValue(StreamsState.Metadata.class, value);
            case StreamsRecords.TARGET_EPOCH -> FlexibleRecords.readValue(EpochValue.class, value);
            case StreamsRecords.TARGET -> FlexibleRecords.readValue(TargetValue.class, value);
            case StreamsRecords.ASSIGNMENT -> FlexibleRecords.readValue(AssignmentValue.class, value);
            case StreamsRecords.TOPOLOGY -> StreamsTopology.fromStored(value);
            case StreamsRecords.PROFILE -> StreamsProfile.fromStored(value);
            default -> null;
        };
    }

    /** Ignores the records of other protocols. */
    public void onRecord(ByteBuffer key, @Nullable ByteBuffer value) {
        switch (key.getShort()) {
            case StreamsRecords.GROUP -> putOrRemove(groups, OfGroup.class, key, StreamsState.Metadata.class, value);
            case StreamsRecords.TARGET_EPOCH ->
                putOrRemove(targetEpochs, OfGroup.class, key, EpochValue.class, value, EpochValue::epoch);
            case StreamsRecords.TARGET ->
                putOrRemove(targets, OfMember.class, key, TargetValue.class, value, TargetValue::tasks);
            case StreamsRecords.ASSIGNMENT ->
                putOrRemove(
                        assignments, OfMember.class, key, AssignmentValue.class, value, AssignmentValue::assignment);
            case StreamsRecords.TOPOLOGY ->
                topologies.compute(
                        readKey(OfGroup.class, key),
                        (id, old) -> value == null ? null : StreamsTopology.fromStored(value));
            case StreamsRecords.PROFILE ->
                profiles.compute(
                        readKey(OfMember.class, key),
                        (id, old) -> value == null ? null : StreamsProfile.fromStored(value));
            default -> {}
        }
    }

    /** Passes each group's id to {@code restore}, with the function that builds its membership, and clears the tables. */
    public void finish(Now now, BiConsumer<String, Function<MembershipHost, CommittingMembership>> restore) {
        Map<String, Map<String, StreamsMember>> members = new HashMap<>();
        profiles.forEach((key, profile) -> members.computeIfAbsent(key.group(), id -> new TreeMap<>())
                .put(
                        key.member(),
                        new StreamsMember(
                                key.member(),
                                profile,
                                assignments.getOrDefault(key, TaskAssignment.NONE),
                                targets.getOrDefault(key, TaskSet.NONE))));
        groups.forEach((key, metadata) -> {
            var state = new StreamsState(
                    metadata,
                    targetEpochs.getOrDefault(key, 1),
                    topologies.getOrDefault(key, StreamsTopology.NONE),
                    members.getOrDefault(key.group(), Map.of()));
            restore.accept(key.group(), host -> new StreamsMembership(new StreamsGroup(host, state, true, now)));
        });
        Stream.of(groups, targetEpochs, topologies, profiles, targets, assignments)
                .forEach(Map::clear);
    }
}

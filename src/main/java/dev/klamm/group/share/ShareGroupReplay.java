package dev.klamm.group.share;

import static dev.klamm.group.store.FlexibleRecords.putOrRemove;

import dev.klamm.coordinator.Now;
import dev.klamm.group.common.MembershipHost;
import dev.klamm.group.share.ShareGroupRecords.AssignmentValue;
import dev.klamm.group.share.ShareGroupRecords.GroupKey;
import dev.klamm.group.share.ShareGroupRecords.GroupValue;
import dev.klamm.group.share.ShareGroupRecords.LastStateEpochValue;
import dev.klamm.group.share.ShareGroupRecords.MemberKey;
import dev.klamm.group.share.ShareGroupRecords.TargetEpochValue;
import dev.klamm.group.share.ShareGroupRecords.TargetValue;
import dev.klamm.group.share.ShareGroupRecords.TopicsValue;
import dev.klamm.group.share.ShareMember.Profile;
import dev.klamm.group.store.FlexibleRecords;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Replays the records of share groups. It keeps each key's last value and builds groups at the end, in any order. */
public final class ShareGroupReplay {
    private final ShareGroupFactory factory;
    private final Map<GroupKey, GroupValue> groups = new HashMap<>();
    private final Map<GroupKey, TargetEpochValue> targetEpochs = new HashMap<>();
    private final Map<GroupKey, Map<Uuid, ShareTopic>> topics = new HashMap<>();
    private final Map<GroupKey, LastStateEpochValue> stateEpochs = new HashMap<>();
    private final Map<MemberKey, Profile> profiles = new HashMap<>();
    private final Map<MemberKey, TargetValue> targets = new HashMap<>();
    private final Map<MemberKey, AssignmentValue> assignments = new HashMap<>();

    public ShareGroupReplay(ShareGroupFactory factory) {
        this.factory = factory;
    }

    /** A value as it is stored, for people to read. Null for a key type of another protocol. */
    public static @Nullable Object decode(short keyType, ByteBuffer value) {
        return switch (keyType) {
            case ShareGroupRecords.GROUP -> FlexibleRecords.readValue(GroupValue.class, value);
            case ShareGroupRecords.TARGET_EPOCH -> FlexibleRecords.readValue(TargetEpochValue.class, value);
            case ShareGroupRecords.TOPICS -> FlexibleRecords.readValue(TopicsValue.class, value);
            case ShareGroupRecords.LAST_STATE_EPOCH -> FlexibleRecords.readValue(LastStateEpochValue.class, value);
            case ShareGroupRecords.PROFILE -> FlexibleRecords.readValue(Profile.class, value);
            case ShareGroupRecords.TARGET -> FlexibleRecords.readValue(TargetValue.class, value);
            case ShareGroupRecords.ASSIGNMENT -> FlexibleRecords.readValue(AssignmentValue.class, value);
            default -> null;
        };
    }

    /** Ignores the records of other protocols. */
    public void onRecord(ByteBuffer key, @Nullable ByteBuffer value) {
        switch (key.getShort()) {
            case ShareGroupRecords.GROUP -> putOrRemove(groups, GroupKey.class, key, GroupValue.class, value);
            case ShareGroupRecords.TARGET_EPOCH ->
                putOrRemove(targetEpochs, GroupKey.class, key, TargetEpochValue.class, value);
            case ShareGroupRecords.TOPICS ->
                putOrRemove(topics, GroupKey.class, key, TopicsValue.class, value, TopicsValue::topics);
            case ShareGroupRecords.LAST_STATE_EPOCH ->
                putOrRemove(stateEpochs, GroupKey.class, key, LastStateEpochValue.class, value);
            case ShareGroupRecords.PROFILE -> putOrRemove(profiles, MemberKey.class, key, Profile.class, value);
            case ShareGroupRecords.TARGET -> putOrRemove(targets, MemberKey.class, key, TargetValue.class, value);
            case ShareGroupRecords.ASSIGNMENT ->
                putOrRemove(assignments, MemberKey.class, key, AssignmentValue.class, value);
            default -> {}
        }
    }

    /** Passes each group's id to {@code restore}, with the function that builds it, and clears the tables. */
    public void finish(Now now, BiConsumer<String, Function<MembershipHost, ShareGroup>> restore) {
        stateEpochs.values().forEach(last -> factory.stateEpochs().skipPast(last.epoch()));
        Map<String, Map<String, ShareMember>> members = new HashMap<>();
        profiles.forEach((key, profile) ->
                members.computeIfAbsent(key.group(), id -> new TreeMap<>()).put(key.member(), member(key, profile)));
        groups.forEach((key, group) -> {
            TargetEpochValue target = targetEpochs.getOrDefault(key, new TargetEpochValue(1, 0));
            var state = new ShareGroupState(
                    group.epoch(),
                    group.topicsHash(),
                    group.emptySinceMs(),
                    target.epoch(),
                    target.assignedAtMs(),
                    members.getOrDefault(key.group(), Map.of()),
                    topics.getOrDefault(key, Map.of()));
            restore.accept(key.group(), host -> factory.restore(host, state, now));
        });
        List.of(groups, targetEpochs, topics, stateEpochs, profiles, targets, assignments)
                .forEach(Map::clear);
    }

    private ShareMember member(MemberKey key, Profile profile) {
        AssignmentValue assignment = assignments.getOrDefault(key, new AssignmentValue(0, -1, (byte) 0, List.of()));
        TargetValue target = targets.getOrDefault(key, new TargetValue(List.of()));
        return new ShareMember(
                key.member(),
                profile,
                assignment.epoch(),
                assignment.previousEpoch(),
                ShareGroupRecords.partitionsIn(assignment.topics()),
                ShareGroupRecords.partitionsIn(target.topics()));
    }
}

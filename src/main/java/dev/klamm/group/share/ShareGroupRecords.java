package dev.klamm.group.share;

import static dev.klamm.group.store.FlexibleRecords.record;
import static java.util.Objects.requireNonNull;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.share.ShareTopic.Start;
import dev.klamm.protocol.codec.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The records of share groups in {@code __consumer_offsets}, as Kafka 4 has them. Tags from 1000 on are Klamm's own. */
final class ShareGroupRecords {
    static final short PROFILE = 10;
    static final short GROUP = 11;
    static final short TARGET_EPOCH = 12;
    static final short TARGET = 13;
    static final short ASSIGNMENT = 14;
    static final short TOPICS = 15;

    /** Klamm's own, one for each partition of the topic. See {@link StateEpochs}. */
    static final short LAST_STATE_EPOCH = 1000;

    private static final byte STABLE = 0;

    record GroupKey(String group) {}

    record MemberKey(String group, String member) {}

    /** The group is always empty. It is there for the tools that expect one in every key. */
    private static final GroupKey SHARD_KEY = new GroupKey("");

    record LastStateEpochValue(int epoch) {}

    record GroupValue(
            int epoch,
            long topicsHash,
            @Field(tag = 1000, absent = -1) long emptySinceMs) {}

    record TargetEpochValue(int epoch, @Field(tag = 0) long assignedAtMs) {}

    record TargetValue(List<PartitionsValue> topics) {}

    record AssignmentValue(int epoch, int previousEpoch, byte state, List<PartitionsValue> topics) {}

    record PartitionsValue(Uuid topicId, List<Integer> indexes) {}

    /** Every topic that is not being deleted is in {@code initialized}, if need be without partitions. */
    record TopicsValue(
            List<InitializingValue> initializing, List<InitializedValue> initialized, List<DeletingValue> deleting) {
        static TopicsValue of(Collection<ShareTopic> topics) {
            var value = new TopicsValue(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            for (ShareTopic topic : topics) {
                List<Integer> indexes = List.copyOf(topic.initialized());
                if (topic.isDeleting()) {
                    value.deleting.add(new DeletingValue(topic.id(), topic.name(), indexes, topic.deletingEpoch()));
                } else {
                    value.initialized.add(
                            new InitializedValue(topic.id(), topic.name(), indexes, topic.firstNewIndex()));
                }
                if (!topic.initializing().isEmpty()) {
                    value.initializing.add(new InitializingValue(
                            topic.id(),
                            topic.name(),
                            List.copyOf(topic.initializing().keySet()),
                            List.copyOf(topic.initializing().values())));
                }
            }
            return value;
        }

        Map<Uuid, ShareTopic> topics() {
            Map<Uuid, ShareTopic> topics = new TreeMap<>();
            for (InitializedValue each : initialized) {
                topics.put(
                        each.id,
                        ShareTopic.unread(each.id, each.name, each.firstNewIndex)
                                .withInitialized(each.indexes));
            }
            for (InitializingValue each : initializing) {
                Map<Integer, Start> starts = new TreeMap<>();
                for (int i = 0; i < each.indexes.size(); i++) {
                    starts.put(each.indexes.get(i), each.starts.get(i));
                }
                topics.put(each.id, requireNonNull(topics.get(each.id)).withInitializing(starts));
            }
            for (DeletingValue each : deleting) {
                topics.put(
                        each.id,
                        ShareTopic.unread(each.id, each.name, 0)
                                .withInitialized(each.indexes)
                                .deleting(each.stateEpoch));
            }
            return topics;
        }
    }

    record InitializingValue(
            Uuid id,
            String name,
            List<Integer> indexes,
            @Field(tag = 1000) List<Start> starts) {}

    record InitializedValue(
            Uuid id,
            String name,
            List<Integer> indexes,
            @Field(tag = 1000) int firstNewIndex) {}

    record DeletingValue(
            Uuid id,
            String name,
            @Field(tag = 1000) List<Integer> indexes,
            @Field(tag = 1001) int stateEpoch) {}

    private ShareGroupRecords() {}

    /** The records that turn one state into the other. Null stands for no group. */
    static List<CoordinatorRecord> between(
            String group, @Nullable ShareGroupState before, @Nullable ShareGroupState after, int lastStateEpoch) {
        Map<String, ShareMember> oldMembers = before == null ? Map.of() : before.members();
        Map<String, ShareMember> newMembers = after == null ? Map.of() : after.members();
        List<CoordinatorRecord> records = new ArrayList<>();
        for (String id : oldMembers.keySet()) {
            if (!newMembers.containsKey(id)) {
                List.of(ASSIGNMENT, TARGET, PROFILE)
                        .forEach(type -> records.add(record(type, new MemberKey(group, id), null)));
            }
        }
        newMembers.forEach((id, member) -> addMember(records, new MemberKey(group, id), oldMembers.get(id), member));
        var key = new GroupKey(group);
        if (after == null) {
            List.of(TOPICS, TARGET_EPOCH, GROUP).forEach(type -> records.add(record(type, key, null)));
            return records;
        }
        if (before == null || !groupValue(before).equals(groupValue(after))) {
            records.add(record(GROUP, key, groupValue(after)));
        }
        if (before == null || !targetEpochValue(before).equals(targetEpochValue(after))) {
            records.add(record(TARGET_EPOCH, key, targetEpochValue(after)));
        }
        if (before == null || !before.topics().equals(after.topics())) {
            records.add(record(TOPICS, key, TopicsValue.of(after.topics().values())));
            records.add(record(LAST_STATE_EPOCH, SHARD_KEY, new LastStateEpochValue(lastStateEpoch)));
        }
        return records;
    }

    static Set<PartitionId> partitionsIn(List<PartitionsValue> topics) {
        return topics.stream()
                .flatMap(topic -> topic.indexes().stream().map(index -> new PartitionId(topic.topicId(), index)))
                .collect(Collectors.toSet());
    }

    private static void addMember(
            List<CoordinatorRecord> records, MemberKey key, @Nullable ShareMember before, ShareMember after) {
        if (before == null || !before.profile().equals(after.profile())) {
            records.add(record(PROFILE, key, after.profile()));
        }
        if (before == null || !before.target().equals(after.target())) {
            records.add(record(TARGET, key, new TargetValue(valuesOf(after.target()))));
        }
        if (before == null
                || before.epoch() != after.epoch()
                || !before.assigned().equals(after.assigned())) {
            records.add(record(
                    ASSIGNMENT,
                    key,
                    new AssignmentValue(after.epoch(), after.previousEpoch(), STABLE, valuesOf(after.assigned()))));
        }
    }

    private static GroupValue groupValue(ShareGroupState state) {
        return new GroupValue(state.epoch(), state.topicsHash(), state.emptySinceMs());
    }

    private static TargetEpochValue targetEpochValue(ShareGroupState state) {
        return new TargetEpochValue(state.targetEpoch(), state.assignedAtMs());
    }

    private static List<PartitionsValue> valuesOf(Set<PartitionId> partitions) {
        List<PartitionsValue> topics = new ArrayList<>();
        PartitionId.byTopicId(partitions).forEach((id, indexes) -> topics.add(new PartitionsValue(id, indexes)));
        return topics;
    }
}

package dev.klamm.group;

import dev.klamm.coordinator.CoordinatorShard;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupRecords;
import dev.klamm.group.common.GroupRecords.GroupKey;
import dev.klamm.group.common.GroupRecords.GroupValue;
import dev.klamm.group.common.GroupRecords.OffsetKey;
import dev.klamm.group.common.GroupRecords.RecordKey;
import dev.klamm.group.consumer.ConsumerReplay;
import dev.klamm.group.offsets.GroupOffsets;
import dev.klamm.group.share.ShareGroupFactory;
import dev.klamm.group.share.ShareGroupReplay;
import dev.klamm.group.streams.StreamsReplay;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Rebuilds the groups of one partition from its records. Offsets are applied by the same code as live commits. */
final class GroupReplay {
    private final Function<String, Group> groups;
    private final Map<String, GroupValue> classicGroups = new HashMap<>();
    private final ConsumerReplay consumerGroups = new ConsumerReplay();
    private final StreamsReplay streamsGroups = new StreamsReplay();
    private final ShareGroupReplay shareGroups;
    /** Interns topic ids, so that all offsets of a topic share one object. */
    private final Map<Uuid, Uuid> topicIds = new HashMap<>();

    /** {@code groups} finds or creates a group. */
    GroupReplay(Function<String, Group> groups, ShareGroupFactory shareGroups) {
        this.groups = groups;
        this.shareGroups = new ShareGroupReplay(shareGroups);
    }

    void onRecord(
            long timestampMs, long producerId, ByteBuffer keyBytes, @Nullable ByteBuffer value, Header... headers) {
        int start = keyBytes.position();
        RecordKey key = GroupRecords.readKey(keyBytes);
        if (key instanceof OffsetKey offsetKey) {
            onOffset(producerId, offsetKey, value == null ? null : readOffset(timestampMs, value, headers));
        } else if (key instanceof GroupKey groupKey) {
            classicGroups.compute(groupKey.group(), (id, old) -> value == null ? null : GroupRecords.readGroup(value));
        } else {
            consumerGroups.onRecord(keyBytes.position(start), value);
            streamsGroups.onRecord(keyBytes.position(start), value);
            shareGroups.onRecord(keyBytes.position(start), value);
        }
    }

    /** Restores each group's last stored membership. */
    void finish(Now now) {
        classicGroups.forEach((id, stored) -> groups.apply(id).protocol().restore(stored, now));
        classicGroups.clear();
        topicIds.clear();
        consumerGroups.finish((id, state) -> groups.apply(id).protocol().restore(state, true, now));
        streamsGroups.finish(now, (id, build) -> groups.apply(id).protocol().restore(build));
        shareGroups.finish(now, (id, build) -> groups.apply(id).protocol().restore(build));
    }

    private CommittedOffset readOffset(long timestampMs, ByteBuffer value, Header... headers) {
        Uuid topicId = topicIds.computeIfAbsent(GroupRecords.readTopicId(headers), id -> id);
        CommittedOffset read = GroupRecords.readOffset(topicId, value).withCommitTimeAtMost(timestampMs);
        return GroupRecords.isCopied(headers)
                ? CommittedOffset.copied(topicId, read.offset(), read.metadata(), read.commitTimeMs())
                : read;
    }

    private void onOffset(long producerId, OffsetKey key, @Nullable CommittedOffset offset) {
        GroupOffsets offsets = groups.apply(key.group()).offsets();
        if (producerId == CoordinatorShard.NO_TRANSACTION || offset == null) {
            offsets.set(key.topic(), key.partition(), offset);
        } else {
            offsets.setPending(producerId, new TopicPartition(key.topic(), key.partition()), offset);
        }
    }
}

package dev.klamm.cli.tool;

import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupRecords;
import dev.klamm.group.consumer.ConsumerReplay;
import dev.klamm.group.share.ShareGroupReplay;
import dev.klamm.group.streams.StreamsReplay;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.share.state.ShareKey;
import dev.klamm.share.state.ShareStateRecords;
import dev.klamm.transaction.StoredTransaction;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.Record;
import org.jspecify.annotations.Nullable;

/**
 * A record of an internal topic, with its key and value decoded.
 *
 * @param value null for a tombstone
 */
record InternalRecord(String kind, Object key, @Nullable Object value) {
    /** By key type. */
    private static final Map<Integer, String> GROUP_KINDS = Map.ofEntries(
            Map.entry(3, "consumerGroup"),
            Map.entry(5, "consumerMember"),
            Map.entry(6, "consumerTargetEpoch"),
            Map.entry(7, "consumerTarget"),
            Map.entry(8, "consumerAssignment"),
            Map.entry(16, "consumerPattern"),
            Map.entry(10, "shareMember"),
            Map.entry(11, "shareGroup"),
            Map.entry(12, "shareTargetEpoch"),
            Map.entry(13, "shareTarget"),
            Map.entry(14, "shareAssignment"),
            Map.entry(15, "shareTopics"),
            Map.entry(1000, "shareStateEpoch"),
            Map.entry(17, "streamsGroup"),
            Map.entry(19, "streamsMember"),
            Map.entry(20, "streamsTargetEpoch"),
            Map.entry(21, "streamsTarget"),
            Map.entry(22, "streamsAssignment"),
            Map.entry(23, "streamsTopology"));

    /** {@code part} is a member's id or a pattern, and null for the group itself. */
    private record GroupPartKey(String group, @Nullable String part) {}

    private record Commit(long offset, int leaderEpoch, String metadata, long commitTimeMs) {}

    private record Group(
            String protocolType,
            int generation,
            @Nullable String protocol,
            @Nullable String leader,
            List<Member> members) {}

    private record Member(String id, @Nullable String instanceId, String clientId, String clientHost) {}

    private record TransactionKey(String transactionalId) {}

    private record SharePartitionKey(String group, String topicId, int partition) {}

    /** Null for any other topic, and for a record of an unknown type or version, whose bytes are then worth seeing. */
    static @Nullable InternalRecord of(String topic, Record record) {
        ByteBuffer key = record.key();
        if (key == null) {
            return null;
        }
        try {
            return switch (topic) {
                case InternalTopic.CONSUMER_OFFSETS -> ofGroup(key, record.value());
                case InternalTopic.TRANSACTION_STATE -> ofTransaction(key, record.value());
                case InternalTopic.SHARE_GROUP_STATE -> ofSharePartition(key, record.value());
                default -> null;
            };
        } catch (RuntimeException malformed) {
            return null;
        }
    }

    private static @Nullable InternalRecord ofGroup(ByteBuffer keyBytes, @Nullable ByteBuffer value) {
        GroupRecords.RecordKey key = GroupRecords.readKey(keyBytes.duplicate());
        if (key == null) {
            return ofNewerGroup(keyBytes, value);
        }
        return key instanceof GroupRecords.OffsetKey
                ? new InternalRecord("offset", key, value == null ? null : commitIn(value))
                : new InternalRecord("group", key, value == null ? null : groupIn(value));
    }

    private static @Nullable InternalRecord ofNewerGroup(ByteBuffer key, @Nullable ByteBuffer value) {
        short type = key.getShort();
        String kind = GROUP_KINDS.get((int) type);
        if (kind == null) {
            return null;
        }
        var names = new GroupPartKey(readText(key), key.hasRemaining() ? readText(key) : null);
        Object decoded;
        if (value == null) {
            decoded = null;
        } else if (kind.startsWith("consumer")) {
            decoded = ConsumerReplay.decode(type, value);
        } else {
            decoded =
                    kind.startsWith("share") ? ShareGroupReplay.decode(type, value) : StreamsReplay.decode(type, value);
        }
        return new InternalRecord(kind, names, decoded);
    }

    private static String readText(ByteBuffer key) {
        var bytes = new byte[key.getShort()];
        key.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private static Commit commitIn(ByteBuffer value) {
        CommittedOffset stored = GroupRecords.readOffset(Uuid.ZERO_UUID, value);
        return new Commit(stored.offset(), stored.leaderEpoch(), stored.metadata(), stored.commitTimeMs());
    }

    private static Group groupIn(ByteBuffer value) {
        GroupRecords.GroupValue stored = GroupRecords.readGroup(value);
        return new Group(
                stored.protocolType(),
                stored.generation(),
                stored.protocol(),
                stored.leader(),
                stored.members().stream()
                        .map(each -> new Member(each.id(), each.instanceId(), each.clientId(), each.clientHost()))
                        .toList());
    }

    private static @Nullable InternalRecord ofSharePartition(ByteBuffer keyBytes, @Nullable ByteBuffer value) {
        ShareKey key = ShareStateRecords.readKey(keyBytes);
        return key == null
                ? null
                : new InternalRecord(
                        "share",
                        new SharePartitionKey(key.groupId(), key.topicId().toString(), key.partition()),
                        value == null ? null : ShareStateRecords.readValue(value));
    }

    private static @Nullable InternalRecord ofTransaction(ByteBuffer key, @Nullable ByteBuffer value) {
        String id = StoredTransaction.readId(key);
        return id == null
                ? null
                : new InternalRecord(
                        "transaction", new TransactionKey(id), value == null ? null : StoredTransaction.read(value));
    }
}

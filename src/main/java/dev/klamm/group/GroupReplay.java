package dev.klamm.group;

import dev.klamm.coordinator.Now;
import dev.klamm.coordinator.Shard;
import dev.klamm.group.GroupRecords.GroupKey;
import dev.klamm.group.GroupRecords.GroupValue;
import dev.klamm.group.GroupRecords.OffsetKey;
import dev.klamm.group.GroupRecords.RecordKey;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds the groups of one partition from its records. Of two commits for one key, the later in the log wins, also
 * where the earlier belongs to a transaction that ends later. That is the one that compaction would keep.
 */
final class GroupReplay {
    private record Uncommitted(long logOffset, @Nullable CommittedOffset value) {}

    private final Function<String, Group> groups;
    private final Map<String, GroupValue> memberships = new HashMap<>();
    private final Map<Long, Map<OffsetKey, Uncommitted>> openTransactions = new HashMap<>();

    /** {@code groups} finds a group or makes it. */
    GroupReplay(Function<String, Group> groups) {
        this.groups = groups;
    }

    void onRecord(long logOffset, long producerId, ByteBuffer keyBytes, @Nullable ByteBuffer value) {
        RecordKey key = GroupRecords.readKey(keyBytes);
        if (key instanceof OffsetKey offsetKey) {
            CommittedOffset offset = value == null ? null : GroupRecords.readOffset(value);
            if (producerId == Shard.NO_TRANSACTION) {
                apply(offsetKey, logOffset, offset);
            } else {
                openTransactions
                        .computeIfAbsent(producerId, id -> new HashMap<>())
                        .put(offsetKey, new Uncommitted(logOffset, offset));
            }
        } else if (key instanceof GroupKey groupKey) {
            if (value == null) {
                memberships.remove(groupKey.group());
            } else {
                memberships.put(groupKey.group(), GroupRecords.readGroup(value));
            }
        }
    }

    void onEndOfTransaction(long producerId, boolean committed) {
        Map<OffsetKey, Uncommitted> offsets = openTransactions.remove(producerId);
        if (offsets != null && committed) {
            offsets.forEach((key, offset) -> apply(key, offset.logOffset(), offset.value()));
        }
    }

    /** Puts each group's last stored membership in force. The offsets of open transactions stay unseen. */
    void finish(Now now) {
        memberships.forEach((id, stored) -> groups.apply(id).classic().restore(stored, now));
        memberships.clear();
        openTransactions.clear();
    }

    private void apply(OffsetKey key, long logOffset, @Nullable CommittedOffset value) {
        for (Map<OffsetKey, Uncommitted> open : openTransactions.values()) {
            open.computeIfPresent(key, (same, other) -> other.logOffset() < logOffset ? null : other);
        }
        groups.apply(key.group()).offsets().set(key.topic(), key.partition(), value);
    }
}

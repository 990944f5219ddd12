package dev.klamm.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.capacity.ShardUsage;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import dev.klamm.fuzz.FuzzTarget;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.GroupRecords;
import dev.klamm.group.consumer.ConsumerReplay;
import dev.klamm.group.share.ShareGroupFactory;
import dev.klamm.group.share.ShareGroupReplay;
import dev.klamm.transaction.StoredTransactions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * A run of keys and values, each after a byte with its length. The loader skips a record that throws, but what it has
 * taken must not fail the end of the load, or the next write.
 */
class CoordinatorRecordsFuzzTest implements FuzzTarget {
    private static final int KEY_TYPES = 17;
    private static final int VALUE_BYTES = 80;

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        ByteBuffer all = ByteBuffer.allocate(KEY_TYPES * 128);
        for (int type = 0; type < KEY_TYPES; type++) {
            ByteBuffer record = ByteBuffer.allocate(12 + VALUE_BYTES);
            record.put((byte) 10).putShort((short) type).position(11).put((byte) VALUE_BYTES);
            seeds.add(record.array().clone());
            // In the flexible layouts, a one is an empty string or list.
            for (record.position(record.position() + Short.BYTES); record.position() < 40; ) {
                record.put((byte) 1);
            }
            seeds.add(record.array());
            all.put(record.array());
        }
        seeds.add(all.array());
        return seeds;
    }

    @Override
    public void run(byte[] input) {
        var consumerGroups = new ConsumerReplay();
        var shareGroups =
                new ShareGroupReplay(new ShareGroupFactory(new ShardUsage(new Capacity(Limit.GROUP_BYTES, () -> 0))));
        for (ByteBuffer rest = ByteBuffer.wrap(input); rest.hasRemaining(); ) {
            ByteBuffer key = next(rest);
            ByteBuffer value = next(rest);
            StoredTransactions.check(key.duplicate(), value.duplicate());
            checkClassic(key.duplicate(), value.duplicate());
            try {
                shareGroups.onRecord(key.duplicate(), value.hasRemaining() ? value.duplicate() : null);
                consumerGroups.onRecord(key, value.hasRemaining() ? value : null);
            } catch (RuntimeException skippedByTheLoader) {
                // As the loader does.
            }
        }
        consumerGroups.finish((id, state) -> assertThat(state).isNotNull());
        shareGroups.finish(new Now(0, 0), (id, build) -> assertThat(id).isNotNull());
    }

    private static void checkClassic(ByteBuffer key, ByteBuffer bytes) {
        Object value;
        try {
            value = GroupRecords.readKey(key) instanceof GroupRecords.OffsetKey
                    ? GroupRecords.readOffset(Uuid.ZERO_UUID, bytes)
                    : GroupRecords.readGroup(bytes);
        } catch (RuntimeException skippedByTheLoader) {
            return;
        }
        if (value instanceof CommittedOffset offset) {
            CoordinatorRecord stored = GroupRecords.offset("g", new TopicPartition("t", 0), offset);
            assertThat(GroupRecords.readOffset(Uuid.ZERO_UUID, ByteBuffer.wrap(stored.value())))
                    .isEqualTo(offset);
        } else if (value instanceof GroupRecords.GroupValue group) {
            byte[] stored = GroupRecords.group("g", group).value();
            assertThat(GroupRecords.group("g", GroupRecords.readGroup(ByteBuffer.wrap(stored)))
                            .value())
                    .isEqualTo(stored);
            for (GroupRecords.MemberValue member : group.members()) {
                assertThat(ConsumerProtocol.subscriptionIn(member.metadata())).isNotNull();
                assertThat(ConsumerProtocol.assignmentIn(member.assignment())).isNotNull();
            }
        }
    }

    private static ByteBuffer next(ByteBuffer rest) {
        int claimed = rest.hasRemaining() ? Byte.toUnsignedInt(rest.get()) : 0;
        ByteBuffer part = rest.slice(rest.position(), Math.min(claimed, rest.remaining()));
        rest.position(rest.position() + part.remaining());
        return part;
    }
}

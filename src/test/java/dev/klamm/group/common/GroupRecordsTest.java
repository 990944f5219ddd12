package dev.klamm.group.common;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.group.common.GroupRecords.GroupValue;
import dev.klamm.group.common.GroupRecords.MemberValue;
import dev.klamm.group.common.GroupRecords.OffsetKey;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bytes are spelled out from Kafka's field lists, so that they do not depend on our codec. */
class GroupRecordsTest {
    private static final Uuid TOPIC_ID = new Uuid(1, 2);

    @ParameterizedTest
    @CsvSource({
        "0000 0000000000000005 00016d 0000000000000009, -1, -1",
        "0001 0000000000000005 00016d 0000000000000009 000000000000000b, -1, 11",
        "0002 0000000000000005 00016d 0000000000000009, -1, -1",
        "0003 0000000000000005 00000007 00016d 0000000000000009, 7, -1",
        "0004 0000000000000005 00000007 026d 0000000000000009 010001ff, 7, -1"
    })
    void readsEveryVersionOfAnOffset(String hex, int leaderEpoch, long expiryTimeMs) {
        assertThat(GroupRecords.readOffset(TOPIC_ID, bytes(hex)))
                .isEqualTo(new CommittedOffset(TOPIC_ID, 5, leaderEpoch, "m", 9, expiryTimeMs));
    }

    @ParameterizedTest
    @CsvSource({
        "0000 000174 00000002 000170 00016d 00000001 00016d 000163 000168 00000006 00000001aa 00000001bb, -1, , -1",
        "0001 000174 00000002 000170 00016d 00000001 00016d 000163 000168 00000008 00000006 00000001aa 00000001bb, -1, , 8",
        "0002 000174 00000002 000170 00016d 0000000000000009 00000001 00016d 000163 000168 00000008 00000006 00000001aa 00000001bb, 9, , 8",
        "0003 000174 00000002 000170 00016d 0000000000000009 00000001 00016d 000169 000163 000168 00000008 00000006 00000001aa 00000001bb, 9, i, 8",
        "0004 0274 00000002 0270 026d 0000000000000009 02 026d 0269 0263 0268 00000008 00000006 02aa 02bb 00 00, 9, i, 8"
    })
    void readsEveryVersionOfAGroup(String hex, long stateTimeMs, String instanceId, int rebalanceTimeoutMs) {
        var member = new MemberValue(
                "m", instanceId, "c", "h", rebalanceTimeoutMs, 6, new byte[] {(byte) 0xaa}, new byte[] {(byte) 0xbb});

        assertThat(GroupRecords.readGroup(bytes(hex)))
                .usingRecursiveComparison()
                .isEqualTo(new GroupValue("t", 2, "p", "m", stateTimeMs, List.of(member)));
    }

    @Test
    void writesTheVersionsThatKafkaCanTakeBack() {
        CoordinatorRecord offset =
                GroupRecords.offset("g", new TopicPartition("t", 4), new CommittedOffset(TOPIC_ID, 5, 7, "m", 9, -1));
        CoordinatorRecord group = GroupRecords.group("g", new GroupValue("t", 2, null, null, 9, List.of()));

        assertThat(ByteBuffer.wrap(offset.key())).isEqualTo(bytes("0001 000167 000174 00000004"));
        assertThat(ByteBuffer.wrap(offset.value()))
                .isEqualTo(bytes("0003 0000000000000005 00000007 00016d 0000000000000009"));
        assertThat(offset.headers())
                .containsExactly(new RecordHeader(
                        "topic_id", bytes("0000000000000001 0000000000000002").array()));
        assertThat(GroupRecords.readTopicId(offset.headers())).isEqualTo(TOPIC_ID);
        assertThat(GroupRecords.readTopicId()).isEqualTo(Uuid.ZERO_UUID);
        assertThat(ByteBuffer.wrap(group.key())).isEqualTo(bytes("0002 000167"));
        assertThat(ByteBuffer.wrap(group.value()))
                .isEqualTo(bytes("0003 000174 00000002 ffff ffff 0000000000000009 00000000"));
    }

    @Test
    void readsTheOldOffsetKeyAndSkipsUnknownTypes() {
        assertThat(GroupRecords.readKey(bytes("0000 000167 000174 00000004"))).isEqualTo(new OffsetKey("g", "t", 4));
        assertThat(GroupRecords.readKey(bytes("0003 000167"))).isNull();
    }

    private static ByteBuffer bytes(String hex) {
        return ByteBuffer.wrap(HexFormat.of().parseHex(hex.replace(" ", "")));
    }
}
